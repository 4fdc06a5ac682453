package release_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"

	"github.com/ruletrial/ruletrial/internal/cli"
)

// TestMain puts the command line on the PATH as ruletrial, so that the plain test builds nothing.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"ruletrial": func() {
		os.Exit(cli.Run(context.Background(), os.Args[1:], os.Environ(), os.Stdin, os.Stdout, os.Stderr))
	}})
}

func TestTheTutorialRunsAsItSays(t *testing.T) { runsTutorial(t, "ruletrial") }

// bare is the environment of a new user.
func bare(t *testing.T) []string {
	return []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "GIT_CONFIG_NOSYSTEM=1"}
}

var (
	quotedLines = regexp.MustCompile("(?s)```text\n(.*?)```")
	quotedExit  = regexp.MustCompile(`\bexits (\d+)`)
)

// runsTutorial pastes the page's sh blocks into one shell, in an empty directory. What follows a block
// gives the exit code of its last command, by default 0, and lines of that command's output, in order.
func runsTutorial(t *testing.T, binary string) {
	t.Helper()
	page := inCheckout(t, "docs/tutorial.md")
	var out strings.Builder
	shell, err := interp.New(interp.Dir(t.TempDir()), interp.Env(expand.ListEnviron(bare(t)...)),
		interp.StdIO(nil, &out, &out), interp.ExecHandlers(onlyTheTutorialsPrograms(binary)))
	steps := strings.Split(strings.ReplaceAll(read(t, page), "\r", ""), "```sh\n")[1:]
	if err != nil || len(steps) == 0 {
		t.Fatalf("%d steps: %v", len(steps), err)
	}
	for _, step := range steps {
		commands, after, _ := strings.Cut(step, "```\n")
		file, err := syntax.NewParser().Parse(strings.NewReader(commands), page)
		if err != nil {
			t.Fatal(err)
		}
		for i, command := range file.Stmts {
			out.Reset()
			var want error
			if m := quotedExit.FindStringSubmatch(after); m != nil && m[1] != "0" && i == len(file.Stmts)-1 {
				code, _ := strconv.Atoi(m[1])
				want = interp.ExitStatus(code)
			}
			if err := shell.Run(t.Context(), command); !errors.Is(err, want) {
				t.Fatalf("line %d of\n%s\ngives %v, want %v:\n%s", command.Pos().Line(), commands, err, want, &out)
			}
		}
		for _, quote := range quotedLines.FindAllStringSubmatch(after, -1) {
			requireInOrder(t, out.String(), quote[1])
		}
	}
}

// requireInOrder looks for each line of a quote as a whole line, in which … stands for any text.
// Any run of spaces will do for another, since columns are as wide as their longest cell.
func requireInOrder(t *testing.T, output, quote string) {
	t.Helper()
	rest := output
	for line := range strings.Lines(quote) {
		pattern := strings.Join(strings.Fields(regexp.QuoteMeta(line)), " +")
		at := regexp.MustCompile("(?m)^ *" + strings.ReplaceAll(pattern, "…", ".*") + "$").FindStringIndex(rest)
		if at == nil {
			t.Fatalf("docs/tutorial.md quotes %q, and the output is:\n%s", line, output)
		}
		rest = rest[at[1]:]
	}
}

// onlyTheTutorialsPrograms has cat and mkdir built in, so that the test needs nothing but git.
func onlyTheTutorialsPrograms(binary string) func(interp.ExecHandlerFunc) interp.ExecHandlerFunc {
	return func(start interp.ExecHandlerFunc) interp.ExecHandlerFunc {
		return func(ctx context.Context, args []string) (err error) {
			switch shell := interp.HandlerCtx(ctx); {
			case args[0] == "git":
				err = start(ctx, args)
			case args[0] == "ruletrial":
				err = start(ctx, append([]string{binary}, args[1:]...))
			case args[0] == "cat" && len(args) == 1:
				_, err = io.Copy(shell.Stdout, shell.Stdin)
			case args[0] == "mkdir" && len(args) == 2:
				err = os.Mkdir(filepath.Join(shell.Dir, args[1]), 0o755)
			default:
				err = fmt.Errorf("%q: %w", args, exec.ErrNotFound)
			}
			return err
		}
	}
}
