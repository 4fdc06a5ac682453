// Package instructions takes two revisions and returns the targets that changed:
// the text that an agent loads on each side, with the file and line of every line.
package instructions

// Origin is where a line of loaded text stands in the repository. It is zero for
// a line that ruletrial added, such as the heading above an imported file.
type Origin struct {
	Path string
	Line int
}

// Text is what an agent loads, with LF line ends. It is zero where there is nothing to load.
type Text struct {
	Content string
	// Origins has one element for each line of Content.
	Origins []Origin
}

// Status is what happened to a target.
type Status string

// The statuses.
const (
	Modified Status = "modified"
	Added    Status = "added"
	Removed  Status = "removed"
	Renamed  Status = "renamed"
)

// SkipReason says why an edit needs no model.
type SkipReason string

// Skipped is an edited file that changes nothing for an agent.
type Skipped struct {
	Path   string     `json:"path"`
	Reason SkipReason `json:"reason"`
}
