name: ruletrial
description: Tests whether an edit to AGENTS.md, CLAUDE.md or SKILL.md makes an agent's answers better or worse.
branding:
  icon: check-square
  color: green

# An empty input means its default, so that a workflow can pass on values that may be
# unset, and so that .ruletrial.yml is outranked only by what a workflow really says.
inputs:
  # Generated from internal/config/table.go by go generate.
  model:
    description: "The model, as BACKEND/MODEL; the backends are openai, anthropic, claude, codex, opencode and gemini."
  api-key:
    description: "The key for the model; pass a secret."
  api-key-env:
    description: "The environment variable that holds the key; by default the vendor's, or an agent CLI's login."
  base-url:
    description: "The API's address, for any server but the vendor's."
  adapter:
    description: "A command that speaks the adapter protocol, in place of a model."
  prompt-command:
    description: "A command that reads a prompt and prints the answer, in place of a model."
  temperature:
    description: "For openai: the sampling temperature, from 0 to 2; by default none is sent."
  reasoning:
    description: "The reasoning effort, such as low or high; opencode's variant; not for gemini. By default none is sent."
  max-tokens:
    description: "For openai, anthropic and claude: the most tokens in a reply, with reasoning; 16000 for anthropic by default."
  max-tokens-field:
    description: "For openai: the field for that limit, max_completion_tokens by default, or max_tokens."
  response-format:
    description: "For openai and anthropic: how a judge is held to JSON; json_schema by default, json_object (openai) or text."
  openai-api:
    description: "The API of an openai model, chat or responses; by default responses for steps at OpenAI, and else chat."
  price:
    description: "Dollars per million tokens, for calls whose cost the provider does not state; CACHED is INPUT by default."
  judge-model:
    description: "As model, for the judge."
  judge-api-key:
    description: "As api-key, for the judge."
  judge-api-key-env:
    description: "As api-key-env, for the judge."
  judge-base-url:
    description: "As base-url, for the judge."
  judge-adapter:
    description: "As adapter, for the judge."
  judge-prompt-command:
    description: "As prompt-command, for the judge."
  judge-temperature:
    description: "As temperature, for the judge."
  judge-reasoning:
    description: "As reasoning, for the judge."
  judge-max-tokens:
    description: "As max-tokens, for the judge."
  judge-max-tokens-field:
    description: "As max-tokens-field, for the judge."
  judge-response-format:
    description: "As response-format, for the judge."
  judge-openai-api:
    description: "As openai-api, for the judge."
  judge-price:
    description: "As price, for the judge."
  fail-on:
    description: "The verdicts that fail the gate, or none. The default is incomplete,regression,failed_checks."
  policy:
    description: "confirm reruns a loss before it blocks; strict, the default of compare, blocks on any. The default is confirm."
  alpha:
    description: "The bound on the chance of blocking a harmless change, under confirm. The default is 0.05."
  repeats:
    description: "Trials of each case in the first round, up to 1,000. The default is 1."
  min-wins:
    description: "The fewest cases that an improvement rests on. The default is 5."
  max-calls:
    description: "A hard limit on paid calls, retries included; compare takes any suite unless it is given. The default is 2000."
  max-cost:
    description: "A hard limit on the cost in dollars, give or take the calls in flight; it needs a price."
  tools:
    description: "Which cases run with tools: auto for those that script commands or check actions, always or never. The default is auto."
  max-steps:
    description: "The most steps of the model in one agent run, up to 1,000; each is a paid call. The default is 30."
  cases-from:
    description: "The revision whose cases and settings set the bar; by default head locally, base in the Action."
  seed:
    description: "Fixes the order in which sides answer and are judged, not the model's sampling. The default is 0."
  timeout:
    description: "The limit on one call, in seconds or as a duration such as 2m. The default is 120."
  concurrency:
    description: "Calls in flight, up to 1,024; by default 16 for an API and 4 for a program."
  cache-dir:
    description: "Keeps replies there, those of commands too; in the Action it must be outside the workspace."
  no-cache:
    description: "Neither read nor write the cache."
  case:
    description: "Only the cases that match this id or glob; repeat it for more. With it, run prints answers, steps and grades."
  since:
    description: "For history: start from this branch, tag or commit; by default the last 10 changes are tried."
  fail-under:
    description: "For run: fail when a smaller share of the trials passes, such as 0.9 or 90%."
  without:
    description: "For run: compare with no instructions, to see their lift and the cases that pass anyway."
  against-model:
    description: "For run: compare with this model as the old side, under the same instructions and one judge."
  against-price:
    description: "For run: as price, for against-model."
  # End of generated inputs.

  command:
    description: What to do, check (the default), run, audit or history. The last three study one revision, and post no comment.
  draft-cases:
    description: If true, a target with no cases is tried on cases that the model drafts, as advice only.
  dry-run:
    description: If true, the run is only planned. It needs no model, posts nothing, and sets the output needs-model.
  pull-request:
    description: The number of a pull request to test, in place of the event's.
  base:
    description: The older ref to compare, in place of the event's.
  head:
    description: The newer ref to compare, or the one to study, in place of the event's.
  paths:
    description: Files, directories or globs, one to a line. Only instructions that match are tested.
  evaluate-merge-queue:
    description: If true, a merge group is tested too. By default it passes without a model call.

  github-token:
    description: The token that reads the repository and writes the comment.
    default: ${{ github.token }}
  comment:
    description: If false, no comment is written.
  suggest:
    description: If true, a blocked pull request gets a proved fix as a review suggestion. That takes more model calls, and never pushes.
  comment-key:
    description: Tells apart the comments of matrix legs, or of two steps in one job. By default their paths do.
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
    description: The overall verdict, such as regression or no_regression_found. That of a study is completed, failed or incomplete.
  passed:
    description: true or false.
  needs-model:
    description: true if the change has cases to try or to draft, else false.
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
