package instructions

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/ruletrial/ruletrial/internal/repo"
)

// Match reports whether a glob, a file or a directory, given from the root, covers name.
func Match(pattern, name string) bool {
	pattern = path.Clean(strings.TrimPrefix(pattern, "/"))
	if pattern == "." || name == pattern || strings.HasPrefix(name, pattern+"/") {
		return true
	}
	return doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(pattern+"/**/*", name)
}

// Glob returns the files that a pattern covers. It looks only below the pattern's fixed part.
func Glob(tree *repo.Tree, pattern string) []string {
	pattern = path.Clean(strings.TrimPrefix(pattern, "/"))
	if _, ok := tree.Lookup(pattern); ok {
		return []string{pattern}
	}
	candidates := tree.Under(pattern)
	if len(candidates) == 0 {
		fixed, _ := doublestar.SplitPattern(pattern)
		candidates = tree.Under(fixed)
	}
	var names []string
	for _, e := range candidates {
		if e.Kind != repo.Submodule && Match(pattern, e.Path) {
			names = append(names, e.Path)
		}
	}
	return names
}

var foreignDirs = []string{"node_modules", "vendor", "testdata", "fixtures"}

// Foreign reports whether name lies in a directory of dependencies or test data.
func Foreign(name string) bool {
	for dir := range strings.SplitSeq(path.Dir(name), "/") {
		if slices.Contains(foreignDirs, dir) {
			return true
		}
	}
	return false
}

// Excluded reports whether one of the Exclude globs covers name.
func (o Options) Excluded(name string) bool {
	return slices.ContainsFunc(o.Exclude, func(pattern string) bool { return Match(pattern, name) })
}
