# The example repository is the demo's material, and no agent here works under it.
exclude:
  - examples/**
