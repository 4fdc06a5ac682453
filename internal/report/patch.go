package report

import "github.com/ruletrial/ruletrial/internal/instructions/patch"

// PatchedFile is a file's text before and after a patch. Diff is the same in its own bytes, for `git apply`.
type PatchedFile struct {
	Path string `json:"path"`
	Sides[string]
	// Was and Is are empty unless the patch creates or deletes a file or a link.
	Was  patch.Form `json:"was,omitempty"`
	Is   patch.Form `json:"is,omitempty"`
	Diff string     `json:"diff"`
}

// FilesOf returns the record of a patch to a repository that has some commit.
func FilesOf(p patch.Patch, commit string) []PatchedFile {
	files := []PatchedFile{}
	for _, f := range p {
		old, new := f.Texts()
		files = append(files, PatchedFile{f.Path, Sides[string]{old, new}, f.Was, f.Is, patch.Patch{f}.Diff(commit)})
	}
	return files
}
