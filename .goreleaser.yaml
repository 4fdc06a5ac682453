version: 2
project_name: ruletrial

before:
  hooks:
    # They cannot go to dist/, which must be empty at this point, so the directory ignores itself.
    - >-
      sh -ec 'mkdir -p completions; echo "*" >completions/.gitignore;
      for shell in bash zsh fish; do go run -trimpath ./cmd/ruletrial completion $shell >completions/ruletrial.$shell; done;
      go run -trimpath ./cmd/ruletrial completion powershell >completions/ruletrial.ps1'
    - sh -ec '.github/scripts/notices linux darwin windows >THIRD_PARTY_NOTICES'

env:
  - CGO_ENABLED=0

builds:
  - main: ./cmd/ruletrial
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags:
      - -s -w -X github.com/ruletrial/ruletrial/internal/version.Version={{ .Version }}
      - -X github.com/ruletrial/ruletrial/internal/version.Repository={{ envOrDefault "GITHUB_REPOSITORY" "OWNER/ruletrial" }}
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  # With no version in the name, releases/latest/download/NAME is a lasting address.
  - name_template: "ruletrial_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, THIRD_PARTY_NOTICES, README.md, completions/ruletrial.*]

checksum:
  name_template: checksums.txt

changelog:
  filters:
    exclude: ["^Release v"]

release:
  prerelease: auto
