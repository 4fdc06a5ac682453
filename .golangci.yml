version: "2"
run:
  build-tags: [integration, realmodel]
  timeout: 30m
linters:
  default: standard
  enable: [copyloopvar, errorlint, lll, misspell, nolintlint, unconvert, unparam, usestdlibvars]
  settings:
    lll: {line-length: 120, tab-width: 2}
  exclusions:
    presets: [std-error-handling]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
