package suite

import "strings"

// Checks are the tests of an answer that need no judge.
type Checks struct {
	Contains    []string `json:"contains,omitempty"`
	NotContains []string `json:"not_contains,omitempty"`
}

// Run returns one result per check, in the same order for every answer. It is never nil.
func (c Checks) Run(answer string) []CheckResult {
	results := []CheckResult{}
	for _, v := range c.Contains {
		results = append(results, CheckResult{"contains", v, strings.Contains(answer, v)})
	}
	for _, v := range c.NotContains {
		results = append(results, CheckResult{"not_contains", v, !strings.Contains(answer, v)})
	}
	return results
}
