package report

import "github.com/ruletrial/ruletrial/internal/config"

// AcceptLabel, on a pull request, lets an intended regression through.
const AcceptLabel = "ruletrial:accept"

// Origin is how a run was asked for, so that a view can name the commands and the label that work there.
// It is no evidence, and it is zero in a report that does not say.
type Origin struct {
	Door Door `json:"door"`
	// Base and Head are what the flags of those names need to find the same revisions, or "" for their defaults.
	Base string `json:"base,omitempty"`
	Head string `json:"head,omitempty"`
	// Folder is where a local command was run, from the repository's root. It is "" there.
	Folder string `json:"folder,omitempty"`
	config.ModelFlags
	CasesFrom config.CasesFrom `json:"cases_from,omitempty"`
	// VoidLabel is set where the pull request has AcceptLabel, and that does not count.
	VoidLabel VoidLabel `json:"void_label,omitempty"`
}

// Door is where a run started.
type Door string

// The doors. Workflow is the Action with no pull request, and so with no label.
const (
	CommandLine Door = "command_line"
	PullRequest Door = "pull_request"
	Workflow    Door = "workflow"
)

// VoidLabel is why a label does not count.
type VoidLabel string

// The reasons.
const (
	// LabelLapsed was added to other texts.
	LabelLapsed VoidLabel = "lapsed"
	// LabelUnrecorded was seen by no run when it was added.
	LabelUnrecorded VoidLabel = "unrecorded"
	// LabelUnauthorized was added by someone with no write access.
	LabelUnauthorized VoidLabel = "no_write_access"
)
