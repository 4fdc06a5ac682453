package document

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/words"
)

// CheckKeys returns an error for the first key of an object that is repeated or not
// among valid. The noun is what the format calls a key, and the owner is what has
// them, as in "field" and "A case". The caller sets the error's Path.
func (n *Node) CheckKeys(noun, owner string, valid []string) *diag.Diagnostic {
	for i, f := range n.Fields() {
		if !slices.Contains(valid, f.Key) {
			remedy := fmt.Sprintf("%s has %s", owner, words.Enumerate(valid))
			if near := Nearest(f.Key, valid); near != "" {
				remedy = fmt.Sprintf("did you mean %q? %s", near, remedy)
			}
			return &diag.Diagnostic{Line: f.Line, Message: fmt.Sprintf("unknown %s %.80q", noun, f.Key), Hint: remedy}
		}
		if first := slices.IndexFunc(n.fields, func(g Field) bool { return g.Key == f.Key }); first < i {
			return &diag.Diagnostic{Line: f.Line, Hint: "merge the two, or remove one",
				Message: fmt.Sprintf("%s %q is already set on line %d", noun, f.Key, n.fields[first].Line)}
		}
	}
	return nil
}

// Nearest returns the valid word that word is most likely a slip for, or "". Letter case does not count.
func Nearest(word string, valid []string) string {
	word = strings.ToLower(strings.TrimSpace(word))
	nearest, least := "", max(2, len(word)/3)+1
	for _, v := range valid {
		if len(word) > 2*len(v) {
			continue
		}
		if d := levenshtein.ComputeDistance(word, strings.ToLower(v)); d < least && d < len(v) {
			nearest, least = v, d
		}
	}
	return nearest
}
