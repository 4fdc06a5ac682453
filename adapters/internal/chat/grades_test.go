package chat

import (
	"fmt"
	"testing"
)

func TestGradesAreMatchedToTheCriteriaOrDropped(t *testing.T) {
	const one, two = "Is right. Is short.", "- Is right.\n- Is short."
	for _, tc := range []struct{ criteria, sent, want string }{
		{one, `[{"a": " MET ", "b": "Unmet"}]`, "[{met unmet}]"},
		{one, `[{"a": "partly"}]`, "[{unknown unknown}]"},
		{one, `[{"a": "met", "b": "met"}, {"a": "unmet", "b": "unknown"}]`, "[{unmet unknown}]"},
		{one, `[{"a": "unmet", "b": "unknown"}, {"a": "unknown", "b": "met"}]`, "[{unmet unknown}]"},
		{two, `[{"a": "met", "b": "met"}, {"a": "unmet", "b": "met"}]`, "[{met met} {unmet met}]"},
		{two, `[{"a": "met", "b": "met"}]`, "[]"},
		{one, `[{"a": true, "b": false}]`, "[]"},
		{one, `"met"`, "[]"},
		{one, `null`, "[]"},
		{one, ``, "[]"},
	} {
		if got := fmt.Sprint(ReadGrades([]byte(tc.sent), tc.criteria)); got != tc.want {
			t.Errorf("%s for %q: got %s, want %s", tc.sent, tc.criteria, got, tc.want)
		}
	}
}
