package transcript

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

var drive = regexp.MustCompile(`^[A-Za-z]:[/\\]`)

// resolve returns a path as seen from a folder, with slashes. Both may be from another system than this.
func resolve(dir, name string) string {
	if drive.MatchString(dir) || drive.MatchString(name) {
		dir, name = strings.ReplaceAll(dir, `\`, "/"), strings.ReplaceAll(name, `\`, "/")
	}
	if path.IsAbs(name) || drive.MatchString(name) || strings.HasPrefix(name, "~") {
		return path.Clean(name)
	}
	return path.Join(dir, name)
}

// inside returns a path relative to a folder, "" for the folder itself, and whether it is in there.
func inside(folder, name string) (string, bool) {
	folder, name = strings.TrimSuffix(resolve("", folder), "/")+"/", resolve("", name)+"/"
	// Programs on Windows disagree about the case of a path.
	if strings.HasPrefix(name, folder) ||
		drive.MatchString(name) && strings.EqualFold(name[:min(len(folder), len(name))], folder) {
		return strings.TrimSuffix(name[len(folder):], "/"), true
	}
	return "", false
}

// workTrees are the folders at which the repository is checked out, as given and with their links resolved.
type workTrees []string

func newWorkTrees(roots ...string) (trees workTrees) {
	for _, root := range roots {
		if resolved, err := filepath.EvalSymlinks(root); err == nil {
			trees = append(trees, resolved)
		}
		if root != "" {
			trees = append(trees, root)
		}
	}
	return trees
}

// holding returns the innermost work tree that holds a folder, or "". Another repository inside one is not held.
func (trees workTrees) holding(dir string) (found string) {
	for _, tree := range trees {
		rest, ok := inside(tree, dir)
		for ; ok && rest != "" && rest != "."; rest = path.Dir(rest) {
			_, err := os.Lstat(filepath.Join(tree, rest, ".git"))
			ok = err != nil
		}
		if ok && len(tree) > len(found) {
			found = tree
		}
	}
	return found
}

// relativeTo returns a function that rewrites the paths under a folder, in any text, as seen from that folder.
func relativeTo(folder string) func(string) string {
	parts := strings.Split(strings.Trim(resolve("", folder), "/"), "/")
	if len(parts) < 2 {
		// A folder such as /app also starts routes and other folders' paths.
		return func(text string) string { return text }
	}
	for i, part := range parts {
		parts[i] = regexp.QuoteMeta(strings.ToValidUTF8(part, "\uFFFD"))
	}
	paths := regexp.MustCompile(`(?i)(^|[^\w.-])/?` + strings.Join(parts, `[/\\]+`) + `(?:[/\\]+([\w.@*-])|([^\w-]|$))`)
	return func(text string) string {
		return paths.ReplaceAllStringFunc(text, func(found string) string {
			m := paths.FindStringSubmatch(found)
			if before := strings.TrimSuffix(m[1], "/"); m[2] != "" {
				return before + m[2]
			} else if m[3] != "." {
				return before + "." + m[3]
			}
			return found
		})
	}
}
