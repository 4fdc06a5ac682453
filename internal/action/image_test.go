//go:build integration && linux

package action

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/testkit/gittest"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

// builder runs buildah on a store of its own, with no daemon, cgroups or registry.
type builder struct {
	t     *testing.T
	env   []string
	flags []string
}

func newBuilder(t *testing.T) builder {
	dir := t.TempDir()
	settings := filepath.Join(dir, "containers.conf")
	if err := os.WriteFile(settings,
		[]byte("[containers]\ncgroups=\"disabled\"\nnetns=\"host\"\ndefault_sysctls=[]\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	return builder{t, []string{"BUILDAH_ISOLATION=chroot", "CONTAINERS_CONF=" + settings},
		[]string{"buildah", "--storage-driver=vfs", "--root", filepath.Join(dir, "store"),
			"--runroot", filepath.Join(dir, "run")}}
}

func (b builder) command(args ...string) *exec.Cmd {
	return command(b.t, b.env, slices.Concat(b.flags, args)...)
}

func (b builder) run(args ...string) string {
	b.t.Helper()
	return succeed(b.t, b.command(args...))
}

func goEnv(t *testing.T, name string) string { return succeed(t, exec.Command("go", "env", name)) }

// standIn makes the Dockerfile's base image out of a static busybox. The Go toolchain and
// the module proxy are this machine's, mounted by build.
func (b builder) standIn() {
	base := regexp.MustCompile(`(?m)^FROM (\S+) AS build`).FindSubmatch(must(os.ReadFile(filepath.Join(root,
		"Dockerfile"))))[1]
	files := gittest.New(b.t)
	files.Write(gittest.Files{
		"bin/busybox": gittest.Executable(string(must(os.ReadFile(must(exec.LookPath("busybox")))))),
		"bin/sh":      gittest.Link("busybox"), "bin/mkdir": gittest.Link("busybox"),
		"bin/cat": gittest.Link("busybox"), "bin/sort": gittest.Link("busybox"),
		"etc/ssl/certs/ca-certificates.crt": "stand-in\n", "tmp/.keep": "",
	})
	container := b.run("from", "scratch")
	b.run("copy", container, files.Dir, "/")
	b.run("config", "--env", "PATH=/usr/local/go/bin:/bin", "--env", "HOME=/root", "--env", "GOTOOLCHAIN=local",
		"--env", "GOPROXY=file:///proxy", "--env", "GOSUMDB=off", container)
	b.run("commit", "--rm", container, string(base))
}

// build returns the modules that the build downloaded.
func (b builder) build(tag string, args ...string) []string {
	b.standIn()
	out, err := b.command(slices.Concat([]string{"build", "--pull-never", "--tag", tag,
		"--volume", goEnv(b.t, "GOROOT") + ":/usr/local/go:ro",
		"--volume", filepath.Join(goEnv(b.t, "GOMODCACHE"), "cache", "download") + ":/proxy:ro",
	}, args, []string{root})...).CombinedOutput()
	if err != nil {
		b.t.Fatalf("%v\n%s", err, out)
	}
	var modules []string
	for _, match := range regexp.MustCompile(`go: downloading (\S+)`).FindAllStringSubmatch(string(out), -1) {
		modules = append(modules, match[1])
	}
	return modules
}

func TestImageRunsTheAction(t *testing.T) {
	w, b := newWorld(t, usualFiles()), newBuilder(t)
	linked := strings.Fields(succeed(t, exec.Command("go", "list", "-deps", "-f",
		"{{with .Module}}{{if not .Main}}{{.Path}}{{end}}{{end}}", root+"/cmd/ruletrial")))
	linked = slices.Compact(slices.Sorted(slices.Values(linked)))
	wantSame(t, "the build's download", b.build("ruletrial", "--build-arg", "VERSION=v9.8.7"), linked)

	var image struct {
		OCIv1 struct{ Config struct{ Entrypoint []string } }
	}
	if err := json.Unmarshal([]byte(b.run("inspect", "--type", "image", "ruletrial")), &image); err != nil {
		t.Fatal(err)
	}
	container := b.run("from", "--pull-never", "ruletrial")
	rootFS := b.run("mount", container)
	wantText(t, string(must(os.ReadFile(filepath.Join(rootFS, "THIRD_PARTY_NOTICES")))), linked...)
	wantText(t, string(must(os.ReadFile(filepath.Join(rootFS, "LICENSE")))), "Copyright")
	// step does what the runner does with action.yml: the image's entry point, then the manifest's arguments.
	step := func(on trigger, changes ...vars) *outcome {
		env := w.environment(on, changes...)
		files := filepath.Dir(env["GITHUB_OUTPUT"])
		args := []string{"run", "--volume", files + ":" + files, "--volume",
			env["GITHUB_WORKSPACE"] + ":/github/workspace", "--workingdir", "/github/workspace"}
		for _, entry := range append(env.list(), "GITHUB_WORKSPACE=/github/workspace") {
			args = append(args, "--env", entry)
		}
		return w.observe(env, func(log *strings.Builder) int {
			cmd := b.command(slices.Concat(args, []string{container, "--"}, image.OCIv1.Config.Entrypoint,
				readManifest(t).Runs.Args)...)
			cmd.Stdout, cmd.Stderr = log, log
			_ = cmd.Run() // The exit code says how it went.
			return cmd.ProcessState.ExitCode()
		})
	}

	p := w.propose(gittest.Files{"AGENTS.md": careless})
	got := step(w.pullEvent(p, "opened")).want(verdict.Regression, 2)
	wantText(t, w.comment(p), "It all worked.", "/artifacts/")
	if version := got.report().Producer; version != "9.8.7" {
		t.Errorf("the report is by version %q", version)
	}
	step(w.label(p, acceptLabel, "maintainer")).want(verdict.Regression, 0).wantNoCalls()

	got = step(w.pullEvent(p, "opened"),
		vars{"model": "", "base-url": "", "prompt-command": "python3 model.py"}).want(verdict.Incomplete, 1)
	wantText(t, got.annotations(diag.Error), "container holds no", "agent-cli.yml")
}
