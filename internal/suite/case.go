// Package suite reads the cases that instructions are tried on, in every format
// that users have them in, and runs their checks on an answer.
package suite

// Case is one recorded decision point, in the native form that every reader yields.
// Its JSON is a valid native case.
type Case struct {
	ID      string `json:"id"`
	Input   string `json:"input"`
	Context string `json:"context,omitempty"`
	// Criteria is for the judge. A case without any is decided by its checks.
	Criteria string `json:"criteria,omitempty"`
	Checks   Checks `json:"checks,omitzero"`
}

// CheckKind names a check as suites spell it, such as "contains".
type CheckKind string

// CheckResult is one check run on one answer.
type CheckResult struct {
	Kind   CheckKind `json:"kind"`
	Value  string    `json:"value"`
	Passed bool      `json:"passed"`
}
