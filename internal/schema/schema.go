// Package schema holds the JSON Schemas by which editors complete and check what users write: a
// file's path goes in, and the pointer to its schema comes out.
//
// The binary carries them and copies them into the user's repository. Unlike an address, a copy
// resolves offline and whoever built the binary.
package schema

import (
	_ "embed"
	"path"
	"path/filepath"
	"strings"
)

// Dir is where a repository keeps its copies, from its root.
const Dir = ".ruletrial/schemas"

// Schema is one of them, by the name that `ruletrial schema` takes.
type Schema string

// The schemas. That of the settings is generated from their table.
const (
	Suite    Schema = "suite"
	Settings Schema = "settings"
)

var (
	//go:embed ruletrial-suite.schema.json
	suiteText string
	//go:embed ruletrial-settings.schema.json
	settingsText string
)

// All lists the schemas.
func All() []Schema { return []Schema{Suite, Settings} }

// Text returns the schema's JSON, or "" for an unknown one.
func (s Schema) Text() string { return map[Schema]string{Suite: suiteText, Settings: settingsText}[s] }

// Path is that of a repository's copy, from its root.
func (s Schema) Path() string { return Dir + "/ruletrial-" + string(s) + ".schema.json" }

// IsAt reports whether a path or an address leads to a file of this schema's name.
func (s Schema) IsAt(ref string) bool { return strings.HasSuffix(ref, path.Base(s.Path())) }

// From returns the way to the copy from a file of the same repository, whose path is from the root.
func (s Schema) From(file string) string {
	// Two paths from one root always have a way between them.
	way, _ := filepath.Rel(path.Dir(file), s.Path())
	if way = filepath.ToSlash(way); strings.HasPrefix(way, "../") {
		return way
	}
	return "./" + way
}

// Modeline is the comment by which a YAML file points to the copy.
func (s Schema) Modeline(file string) string {
	return "# yaml-language-server: $schema=" + s.From(file)
}
