# Tests every pull request that changes what an agent loads. Make the job
# "instructions" a required check once you trust its verdicts.
name: Agent instructions

# There is no paths filter: a required check that never starts blocks the merge, and a
# pull request that changes no instructions passes without a model call.
on:
  pull_request:
    # The label events let a maintainer accept an intended regression with ruletrial:accept.
    # With edited, a pull request that is given another base is tested against it.
    types: [opened, synchronize, reopened, edited, labeled, unlabeled]
  merge_group:

permissions:
  contents: read
  pull-requests: write

# A push stops the run that it outdates. A label waits for the run in progress, and then
# finds its answers in the cache.
concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event.action == 'synchronize' }}

jobs:
  instructions:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: OWNER/ruletrial@v0
        with:
          model: openai/MODEL
          api-key: ${{ secrets.OPENAI_API_KEY }}
          # To get a proved fix for each block as a review suggestion, at the cost of more calls:
          # suggest: true
