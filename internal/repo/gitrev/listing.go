package gitrev

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/repo"
)

// edit sets one path of a listing, or removes it.
type edit struct {
	repo.Entry
	removed bool
}

func newEdit(name, mode, id string) edit {
	kind := repo.File
	switch mode {
	case "100755":
		kind = repo.Executable
	case "120000":
		kind = repo.Link
	case "160000":
		kind = repo.Submodule
	}
	return edit{repo.Entry{Path: name, Kind: kind, ID: id, Size: repo.UnknownSize}, mode == "000000"}
}

// list returns a commit's entries. It leaves sizes out, which would have git open every object.
func (r *Repo) list(ctx context.Context, commit string) ([]repo.Entry, error) {
	out, err := r.git(ctx, "ls-tree", "-r", "-z", "--full-tree", commit)
	if err != nil {
		return nil, err
	}
	entries := make([]repo.Entry, 0, strings.Count(out, "\x00"))
	for out != "" {
		// MODE TYPE ID<tab>PATH
		var record string
		record, out, _ = strings.Cut(out, "\x00")
		mode, record, _ := strings.Cut(record, " ")
		_, record, _ = strings.Cut(record, " ")
		id, name, _ := strings.Cut(record, "\t")
		entries = append(entries, newEdit(name, mode, id).Entry)
	}
	return entries, nil
}

// diff returns the edits that turn one commit into another.
func (r *Repo) diff(ctx context.Context, from, to string) ([]edit, error) {
	if from == to {
		return nil, nil
	}
	out, err := r.git(ctx, "diff-tree", "-r", "-z", "--no-renames", "--no-abbrev", from, to)
	if err != nil {
		return nil, err
	}
	var edits []edit
	// :MODE MODE ID ID STATUS, and then the path as a record of its own
	for records := strings.Split(out, "\x00"); len(records) > 1; records = records[2:] {
		fields := strings.Fields(records[0])
		if len(fields) != 5 {
			return nil, fmt.Errorf("git diff-tree: unexpected output %q", records[0])
		}
		edits = append(edits, newEdit(records[1], fields[1], fields[3]))
	}
	return edits, nil
}

// status returns the edits that turn HEAD into the work tree. Asking `git status`
// brings along its handling of sparse checkouts, line ends, filters and fsmonitor.
func (r *Repo) status(ctx context.Context) ([]edit, error) {
	out, err := r.git(ctx, "status", "--porcelain=v2", "-z", "--untracked-files=all",
		"--no-renames", "--ignore-submodules=all")
	if err != nil {
		return nil, err
	}
	return parseStatus(out, r.untrackedMode)
}

func parseStatus(out string, untrackedMode func(name string) string) ([]edit, error) {
	var edits []edit
	for record := range strings.SplitSeq(out, "\x00") {
		kind, rest, _ := strings.Cut(record, " ")
		changed, unmerged := strings.SplitN(rest, " ", 8), strings.SplitN(rest, " ", 10)
		switch {
		case kind == "1" && len(changed) == 8: // XY SUB HEAD-MODE INDEX-MODE MODE HEAD-ID INDEX-ID PATH
			if strings.HasSuffix(changed[0], ".") {
				edits = append(edits, newEdit(changed[7], changed[3], changed[6]))
			} else {
				edits = append(edits, newEdit(changed[7], changed[4], ""))
			}
		case kind == "u" && len(unmerged) == 10: // XY SUB, three modes, MODE, three ids, PATH
			edits = append(edits, newEdit(unmerged[9], unmerged[5], ""))
		case kind == "?":
			name := strings.TrimSuffix(rest, "/")
			edits = append(edits, newEdit(name, untrackedMode(name), ""))
		case kind != "" && kind != "#":
			return nil, fmt.Errorf("git status: unexpected output %q", record)
		}
	}
	return edits, nil
}

func (r *Repo) untrackedMode(name string) string {
	info, err := os.Lstat(filepath.Join(r.Root, name))
	switch {
	case err != nil:
		return "000000"
	case info.IsDir(): // git lists a directory only when it is a repository of its own
		return "160000"
	case info.Mode()&fs.ModeSymlink != 0:
		return "120000"
	case info.Mode()&0o100 != 0:
		return "100755"
	}
	return "100644"
}

// apply returns a sorted listing with edits made. Of two edits to one path the later
// holds: after `git rm --cached`, a file is first removed and then untracked.
func apply(listing []repo.Entry, edits []edit) []repo.Entry {
	if len(edits) == 0 {
		return listing
	}
	slices.SortStableFunc(edits, func(a, b edit) int { return strings.Compare(a.Path, b.Path) })
	result := make([]repo.Entry, 0, len(listing)+len(edits))
	for i, e := range edits {
		at, found := slices.BinarySearchFunc(listing, e.Path, func(entry repo.Entry, name string) int {
			return strings.Compare(entry.Path, name)
		})
		result, listing = append(result, listing[:at]...), listing[at:]
		if found {
			listing = listing[1:]
		}
		if last := i+1 == len(edits) || edits[i+1].Path != e.Path; last && !e.removed {
			result = append(result, e.Entry)
		}
	}
	return append(result, listing...)
}
