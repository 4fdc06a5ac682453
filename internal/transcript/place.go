package transcript

import (
	"path"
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
