# Runs the gate from the Actions tab: on a pull request, a fork's included, or on any two refs.
name: Agent instructions, by hand

on:
  workflow_dispatch:
    inputs:
      pull-request:
        description: The number of a pull request
      base:
        description: Or the older ref (default is the default branch)
      head:
        description: And the newer ref (default is the branch chosen above)

permissions:
  contents: read
  pull-requests: write

jobs:
  # With the same id as the job in pull-request.yml, both edit the same comment.
  instructions:
    name: instructions, by hand
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: OWNER/ruletrial@v0
        with:
          model: openai/MODEL
          api-key: ${{ secrets.OPENAI_API_KEY }}
          pull-request: ${{ inputs.pull-request }}
          base: ${{ inputs.base }}
          head: ${{ inputs.head }}
