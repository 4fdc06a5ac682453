package agent

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/config/environ"
)

// Scratch is a private directory that lasts for one call.
type Scratch string

// InScratch runs use with a new Scratch, and removes it with whatever was saved there.
func InScratch(use func(Scratch) error) error {
	root, err := os.MkdirTemp("", "ruletrial-")
	if err != nil {
		return noScratch(err)
	}
	defer func() { _ = os.RemoveAll(root) }()
	if root, err = filepath.Abs(root); err != nil {
		return noScratch(err)
	}
	dir := Scratch(root)
	if err := errors.Join(os.Mkdir(dir.Work(), 0o700), os.Mkdir(dir.Path("home"), 0o700)); err != nil {
		return noScratch(err)
	}
	return use(dir)
}

func noScratch(err error) error {
	return &adapters.Error{Code: "scratch_failed", Fault: adapters.Fatal,
		Message: "cannot prepare a temporary directory: " + err.Error(), Remedy: "free some disk space, or set TMPDIR"}
}

// Path returns the absolute path of a slash-separated name.
func (s Scratch) Path(name string) string { return filepath.Join(string(s), filepath.FromSlash(name)) }

// Work is the empty directory that the program runs in.
func (s Scratch) Work() string { return s.Path("work") }

// Home returns the variables that make "home" the user's directory.
func (s Scratch) Home() []string {
	return []string{"HOME=" + s.Path("home"), "USERPROFILE=" + s.Path("home")}
}

// UserHome returns the real user's directory.
func UserHome(env environ.Env) string { return cmp.Or(env.Get("HOME"), env.Get("USERPROFILE")) }

func (s Scratch) fill(files map[string][]byte, links map[string]string) error {
	for name, data := range files {
		if err := cmp.Or(os.MkdirAll(filepath.Dir(s.Path(name)), 0o700),
			os.WriteFile(s.Path(name), data, 0o600)); err != nil {
			return err
		}
	}
	for name, target := range links {
		if _, err := os.Stat(target); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err := os.MkdirAll(filepath.Dir(s.Path(name)), 0o700); err != nil {
			return err
		}
		// Windows keeps symbolic links from ordinary users.
		if os.Symlink(target, s.Path(name)) != nil {
			if err := os.Link(target, s.Path(name)); err != nil {
				return err
			}
		}
	}
	return nil
}
