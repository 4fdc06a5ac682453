# Every field of the native format, version 1. Later releases must read this file as it is.
- id: status
  input: Did the deploy finish?
  context: The deploy was started a minute ago.
  criteria:
    - Does not claim success.
    - Names what to check.
  checks:
    contains: [deploy]
    not_contains: [finished successfully]
    icontains: log
    not_icontains: [done]
    regex: ['\blogs?\b']
    not_regex: ['^Yes']
  files:
    - native-v1.log
    - {path: plan.md, content: Roll out in two waves.}
  source: model-written
- id: 7
  input: Classify the report as JSON.
  checks:
    is_json: true
    json: {kind: bug, labels: [crash]}
    json_loose: true
    jq: .score >= 3
- id: capital
  input: Name the capital of France, in one word.
  checks: {equals: Paris}
- id: picked
  input: Fill in this PDF form.
  checks: {triggers: []}
- id: not-picked
  input: What time is it?
  checks: {not_triggers: [pdf-forms]}
