//go:build integration && linux

package release_test

import (
	"archive/zip"
	"debug/buildinfo"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/internal/testkit/gittest"
)

// clone commits the checkout's files to a scratch repository and returns a clone of that,
// so that uncommitted work is tested and nothing is written into the checkout.
func clone(t *testing.T) string {
	origin, dir := gittest.New(t), t.TempDir()
	origin.Git("--work-tree", inCheckout(t, "."), "add", "--all")
	origin.Git("commit", "--message", "Copy the tree")
	origin.Git("clone", "file://"+origin.Dir, dir)
	return dir
}

// worksAlone runs the demo and the tutorial in empty directories.
func worksAlone(t *testing.T, binary string) {
	t.Helper()
	if out := succeed(t, t.TempDir(), bare(t), binary, "demo"); !strings.Contains(out, "Verdict: regression") {
		t.Errorf("demo printed:\n%s", out)
	}
	runsTutorial(t, binary)
}

func TestInstallFromAClone(t *testing.T) {
	source, bin := clone(t), t.TempDir()
	// The flags are the release's, so that the two tests share a build cache.
	succeed(t, source, append(os.Environ(), "GOBIN="+bin, "CGO_ENABLED=0"), "go", "install",
		"-trimpath", "./cmd/ruletrial")
	if err := os.RemoveAll(source); err != nil {
		t.Fatal(err)
	}
	worksAlone(t, filepath.Join(bin, "ruletrial"))
}

func TestSnapshotArchives(t *testing.T) {
	source := clone(t)
	succeed(t, source, bare(t), "git", "tag", "v0.7.3")
	succeed(t, source, append(os.Environ(), "GITHUB_REPOSITORY=example/ruletrial"),
		"goreleaser", "release", "--snapshot", "--parallelism", "1")
	if dirt := succeed(t, source, bare(t), "git", "status", "--short"); dirt != "" {
		t.Errorf("a release leaves files that git does not ignore:\n%s", dirt)
	}
	dist := filepath.Join(source, "dist")
	checked := succeed(t, dist, bare(t), "sha256sum", "--check", "--strict", "checksums.txt")
	for _, system := range []string{"linux", "darwin", "windows"} {
		for _, arch := range []string{"amd64", "arm64"} {
			name, binary := "ruletrial_"+system+"_"+arch+".tar.gz", "ruletrial"
			if system == "windows" {
				name, binary = strings.Replace(name, "tar.gz", "zip", 1), "ruletrial.exe"
			}
			if !strings.Contains(checked, name+": OK") {
				t.Fatalf("%s has no checksum:\n%s", name, checked)
			}
			dir := unpack(t, filepath.Join(dist, name))
			hasItsFiles(t, dir, binary)
			hasItsNotices(t, dir, binary)
			if system != runtime.GOOS || arch != runtime.GOARCH {
				continue
			}
			worksAlone(t, filepath.Join(dir, binary))
			if out := succeed(t, dir, bare(t), "./"+binary, "--version"); !strings.HasPrefix(out,
				"ruletrial 0.7.3-SNAPSHOT") {
				t.Errorf("--version printed %q", out)
			}
			if out := succeed(t, dir, bare(t), "./"+binary, "init", "--help"); !strings.Contains(out,
				"example/ruletrial@v0") {
				t.Errorf("init does not default to the Action of the repository that released it:\n%s", out)
			}
		}
	}
}

func unpack(t *testing.T, archive string) string {
	dir := t.TempDir()
	if filepath.Ext(archive) != ".zip" {
		succeed(t, dir, bare(t), "tar", "-xzf", archive)
		return dir
	}
	r, err := zip.OpenReader(archive)
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	if err := os.CopyFS(dir, r); err != nil {
		t.Fatal(err)
	}
	return dir
}

func hasItsFiles(t *testing.T, dir, binary string) {
	t.Helper()
	var got []string
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && read(t, filepath.Join(dir, name)) != "" {
			got = append(got, name)
		}
		return err
	})
	want := []string{"LICENSE", "README.md", "THIRD_PARTY_NOTICES", "completions/ruletrial.bash",
		"completions/ruletrial.fish", "completions/ruletrial.ps1", "completions/ruletrial.zsh", binary}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("an archive holds %q, want %q; error %v", got, want, err)
	}
}

// hasItsNotices holds the notices to the modules that the binary itself says it links.
func hasItsNotices(t *testing.T, dir, binary string) {
	t.Helper()
	info, err := buildinfo.ReadFile(filepath.Join(dir, binary))
	if err != nil || len(info.Deps) == 0 {
		t.Fatalf("%s lists no modules: %v", binary, err)
	}
	names, notices := []string{"Go"}, read(t, filepath.Join(dir, "THIRD_PARTY_NOTICES"))
	for _, module := range info.Deps {
		names = append(names, module.Path+"@"+module.Version)
	}
	for _, name := range names {
		_, text, _ := strings.Cut(notices, "\n==> "+name+": ")
		if text, _, _ = strings.Cut(text, "\n==> "); !strings.Contains(strings.ToLower(text), "copyright") {
			t.Errorf("%s links %s, whose notice is %q", binary, name, text)
		}
	}
}

func TestSkillsInstallerFindsTheSkill(t *testing.T) {
	source, project := clone(t), t.TempDir()
	succeed(t, project, bare(t), "unshare", "--net", "--map-root-user", "skills", "add",
		source, "--agent", "claude-code", "--yes")
	installed, err := filepath.Glob(filepath.Join(project, ".claude", "skills", "*", "SKILL.md"))
	if err != nil || len(installed) != 1 {
		t.Fatalf("installed %q, want our skill and no example or fixture; error %v", installed, err)
	}
	if read(t, installed[0]) != read(t, inCheckout(t, skillPath)) {
		t.Errorf("%s is not our skill", installed[0])
	}
}
