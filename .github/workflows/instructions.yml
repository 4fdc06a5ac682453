# ruletrial's own gate, on skills/ruletrial, with the Action as the pull request has it.
# That runs the pull request's code, so this must stay on pull_request, where forks get no key.
# The repository variable RULETRIAL_MODEL and the secret RULETRIAL_API_KEY choose the model.
name: Agent instructions

on:
  pull_request:
    types: [opened, synchronize, reopened, edited, labeled, unlabeled]
  merge_group:

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event.action == 'synchronize' }}

jobs:
  instructions:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./
        with:
          model: ${{ vars.RULETRIAL_MODEL }}
          api-key: ${{ secrets.RULETRIAL_API_KEY }}
          paths: skills
