# Every key of version 1. Later releases must read this file as it is.
model: openai/small
judge-model: anthropic/large
policy: strict
alpha: 0.01
repeats: 3
min-wins: 4
max-calls: 500
fail-on: [regression, not_evaluated]
exclude:
  - examples/**
targets:
  - path: prompts/*.md
    cases: [prompts/tests.yaml, prompts/more/*.json]
    input-var: ticket
