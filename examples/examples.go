// Package examples holds the files that users copy. The binary carries two of them:
// the repository that `demo` runs on, and the workflow that `init` fills in.
package examples

import "embed"

// Repository holds the example repository, under "repository".
//
//go:embed all:repository
var Repository embed.FS

// Workflow is the workflow for pull requests. It ends inside the Action's inputs.
//
//go:embed workflows/pull-request.yml
var Workflow string
