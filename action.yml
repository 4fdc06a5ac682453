name: ruletrial
description: Tests whether an edit to AGENTS.md, CLAUDE.md or SKILL.md makes an agent's answers better or worse.
branding:
  icon: check-square
  color: green

# An empty input means its default, so that a workflow can pass on values that may be
# unset, and so that .ruletrial.yml is outranked only by what a workflow really says.
inputs:
  model:
    description: The model that answers, as BACKEND/MODEL, such as openai/MODEL or anthropic/MODEL.
  api-key:
    description: The key for the model. Pass a secret.
  base-url:
    description: The endpoint of a compatible server. The default is the vendor's.
  api-key-env:
    description: The name of a variable that holds the key, in place of api-key.
  adapter:
    description: A command that speaks the adapter protocol, in place of model.
  prompt-command:
    description: A command that reads a prompt and prints the answer, in place of model.
  temperature:
    description: The sampling temperature. By default none is sent.
  reasoning:
    description: The reasoning effort, such as low or high.
  max-tokens:
    description: The most tokens in a reply.
  max-tokens-field:
    description: The request field that carries max-tokens.
  response-format:
    description: How the judge is asked for JSON (json_schema, json_object or text).

  judge-model:
    description: The model that judges. The default is the one that answers.
  judge-api-key:
    description: The judge's key. It is needed when the judge is on another endpoint.
  judge-base-url:
    description: As base-url, for the judge.
  judge-api-key-env:
    description: As api-key-env, for the judge.
  judge-adapter:
    description: As adapter, for the judge.
  judge-prompt-command:
    description: As prompt-command, for the judge.
  judge-temperature:
    description: As temperature, for the judge.
  judge-reasoning:
    description: As reasoning, for the judge.
  judge-max-tokens:
    description: As max-tokens, for the judge.
  judge-max-tokens-field:
    description: As max-tokens-field, for the judge.
  judge-response-format:
    description: As response-format, for the judge.

  policy:
    description: confirm (the default) reruns a loss before it blocks; strict blocks on any loss.
  alpha:
    description: The bound on the chance of blocking a harmless change. The default is 0.05.
  repeats:
    description: Trials of each case in the first round. The default is 1.
  min-wins:
    description: The fewest cases that an improvement rests on. The default is 5.
  fail-on:
    description: The verdicts that fail the step, or none. The default is incomplete,regression,failed_checks.
  cases-from:
    description: The revision whose cases and settings set the bar, base (the default) or head.
  draft-cases:
    description: If true, a target with no cases is tried on cases that the model drafts, as advice only.
  seed:
    description: Fixes the order in which answers are made and shown to the judge. The default is 0.
  timeout:
    description: The time for one model call, in seconds or as a duration. The default is 120.
  concurrency:
    description: Model calls in flight. The default is 16 for an API.
  max-calls:
    description: The most model calls in a run, retries included. The default is 2000.
  no-cache:
    description: If true, every call is paid for again.
  cache-dir:
    description: A cache directory outside the workspace that you keep yourself, in place of GitHub's cache service.

  pull-request:
    description: The number of a pull request to test, in place of the event's.
  base:
    description: The older ref to compare, in place of the event's.
  head:
    description: The newer ref to compare, in place of the event's.
  paths:
    description: Files, directories or globs, one to a line. Only instructions that match are tested.
  evaluate-merge-queue:
    description: If true, a merge group is tested too. By default it passes without a model call.

  github-token:
    description: The token that reads the repository and writes the comment.
    default: ${{ github.token }}
  comment:
    description: If false, no comment is written.
  comment-key:
    description: Tells apart the comments of matrix legs, or of two steps in one job.
  artifact:
    description: If false, the report is not uploaded.
  artifact-name:
    description: The artifact's name. The default is ruletrial-report.
  retention-days:
    description: How long the artifact is kept. The default is the repository's setting.
  report-dir:
    description: Where the report's files are written. The default is ruletrial-report.

outputs:
  verdict:
    description: The overall verdict, such as regression or no_regression_found.
  passed:
    description: true or false.
  report-dir:
    description: The directory that holds report.json and report.html.
  artifact-url:
    description: The artifact's address, or empty.
  comment-url:
    description: The comment's address, or empty.

runs:
  using: docker
  image: Dockerfile
  args: [action]
