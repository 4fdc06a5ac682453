package repo

import (
	"context"
	"strings"
	"time"

	"github.com/ruletrial/ruletrial/internal/document"
)

// Commit is what a log tells of one.
type Commit struct {
	// Parent is the first parent's id, or "" if there is none or the clone lacks it.
	ID, Parent      string
	Subject, Author string
	// Date is when it was committed, which for a merged change is when it landed.
	Date time.Time
}

// Log is the history behind a revision. It follows first parents, so a merge is one change.
type Log interface {
	// Commit returns the commit that a ref names. The error for an unknown one names the nearest.
	Commit(ctx context.Context, ref string) (Commit, error)
	// LastChange returns the newest commit, from one backwards, that changed something at or under
	// one of the paths. Its ID is "" if none did. The path "." is everything.
	LastChange(ctx context.Context, from string, paths []string) (Commit, error)
	// MergeBase returns the best common ancestor of two commits.
	MergeBase(ctx context.Context, a, b string) (string, error)
	// Revision returns the files of a commit.
	Revision(ctx context.Context, commit string) (*Tree, error)
	// Shallow returns how many commits lead to one in a clone whose history is cut off, and else 0.
	Shallow(ctx context.Context, commit string) int
}

// NearestRef returns the name that an unknown ref is most likely a slip for, or "".
func NearestRef(ref string, names []string) string {
	name, steps := SplitRef(ref)
	if nearest := document.Nearest(name, names); nearest != "" && nearest != name {
		return nearest + steps
	}
	return ""
}

// SplitRef parts a ref such as main~3 into its name and the steps back from there.
func SplitRef(ref string) (name, steps string) {
	if i := strings.IndexAny(ref, "~^"); i >= 0 {
		return ref[:i], ref[i:]
	}
	return ref, ""
}
