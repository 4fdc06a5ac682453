# Tests pull requests from forks, each run after a maintainer approves it. Use it beside
# pull-request.yml, which has no key for a fork.
#
# First, under Settings > Environments, create "forks", give it required reviewers, and
# store FORKS_API_KEY as a secret of that environment, not of the repository. If the
# environment is missing, GitHub creates one that waits for nobody; it then has no key.
#
# This event has secrets and a write token. Add no step that checks out or runs the
# pull request's code. ruletrial only reads it as text.
name: Agent instructions from forks

on:
  pull_request_target:
    types: [opened, synchronize, reopened, edited, labeled, unlabeled]
    # This spares maintainers an approval for pull requests that hold only code.
    # Remove it before you make the job a required check.
    paths: ["**.md", "**.mdc", "**.cursorrules", "**/skills/**"]

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: ${{ github.workflow }}-${{ github.event.pull_request.number }}
  cancel-in-progress: ${{ github.event.action == 'synchronize' }}

jobs:
  fork-instructions:
    if: github.event.pull_request.head.repo.full_name != github.repository
    environment: forks
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: OWNER/ruletrial@v0
        with:
          model: openai/MODEL
          api-key: ${{ secrets.FORKS_API_KEY }}
          max-calls: 500
