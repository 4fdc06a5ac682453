package adapters_test

import (
	"slices"
	"testing"

	"github.com/ruletrial/ruletrial/adapters"
)

func TestSplitCriteria(t *testing.T) {
	for text, want := range map[string][]string{
		"":                               nil,
		"Is right.\n\nIs brief.":         {"Is right.\n\nIs brief."},
		"Ends like this:":                {"Ends like this:"},
		"- one\n- two\n  - and more":     {"one", "two\n  - and more"},
		"1. one\n\n2) two\n\n  indented": {"one", "two\n\n  indented"},
		"Is right.\n* one":               {"Is right.", "one"},
		"Does:\n- a\n\nNever:\n- b\n- c": {"Does: a", "Never: b", "Never: c"},
	} {
		if got := adapters.SplitCriteria(text); !slices.Equal(got, want) {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}
