// Package agent is what the coding-agent backends share: finding the program, giving
// each call a scratch directory and an environment, and reading its events.
package agent

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ruletrial/ruletrial/adapters/internal/process"
	"github.com/ruletrial/ruletrial/internal/config/environ"
	"github.com/ruletrial/ruletrial/internal/diag"
)

// setupTimeout bounds a command that calls no model.
const setupTimeout = time.Minute

// Needs describes the program that a backend runs.
type Needs struct {
	Name string
	// Package is its name on npm.
	Package string
	// Oldest is the version on which its isolation is tested.
	Oldest string
	// Secrets matches the names of the secret variables that it may use.
	Secrets *regexp.Regexp
}

// Program is an installed program that meets its Needs.
type Program struct {
	Needs
	Version string
	// Env has no secret that the program does not need.
	Env environ.Env
}

var (
	secretName   = regexp.MustCompile(`(?i)KEY$|TOKEN$|SECRET|PASSWORD|CREDENTIAL`)
	variableName = regexp.MustCompile(`\b[A-Z][A-Z0-9]*_[A-Z0-9_]+\b`)
	version      = regexp.MustCompile(`\d+\.\d+\.\d+`)
)

// VariablesIn returns the words of a provider's definition that look like the names of variables.
func VariablesIn(definition string) []string { return variableName.FindAllString(definition, -1) }

// Prefixes matches the names that start with any of the prefixes.
func Prefixes(prefixes ...string) *regexp.Regexp {
	var quoted []string
	for _, prefix := range prefixes {
		quoted = append(quoted, regexp.QuoteMeta(prefix))
	}
	return regexp.MustCompile("^(" + strings.Join(quoted, "|") + ")")
}

// Find returns the program, or says how to install or update it.
func Find(ctx context.Context, needs Needs, env environ.Env) (Program, error) {
	install := fmt.Sprintf("install it with: npm install -g %s@latest", needs.Package)
	if _, err := env.LookPath(needs.Name); err != nil {
		return Program{}, diag.Hint(err, "%s", install)
	}
	p := Program{Needs: needs, Env: env.Without(func(name string) bool {
		return secretName.MatchString(name) && !needs.Secrets.MatchString(name)
	})}
	out, err := p.Output(ctx, nil, nil, "--version")
	if err != nil {
		return Program{}, err
	}
	if p.Version = version.FindString(string(out)); p.Version == "" {
		return Program{}, diag.Hint(fmt.Errorf("%s --version printed no version", needs.Name), "%s", install)
	}
	if slices.Compare(numbers(p.Version), numbers(needs.Oldest)) < 0 {
		return Program{}, diag.Hint(fmt.Errorf("%s %s is too old: isolating it needs %s or later",
			needs.Name, p.Version, needs.Oldest), "%s", install)
	}
	return p, nil
}

func numbers(version string) []int {
	var parts []int
	for part := range strings.SplitSeq(version, ".") {
		n, _ := strconv.Atoi(part)
		parts = append(parts, n)
	}
	return parts
}

// Output runs a command that calls no model, with some more variables, and returns its stdout.
func (p Program) Output(ctx context.Context, env []string, stdin []byte, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, setupTimeout)
	defer cancel()
	var result process.Result
	err := InScratch(func(dir Scratch) (err error) {
		cmd := p.command(dir, env, args)
		cmd.Stdin = stdin
		if result, err = process.Run(ctx, cmd); err != nil {
			return err
		}
		return result.Failure()
	})
	if err != nil {
		line := p.Name + " " + strings.Join(args, " ")
		return nil, diag.Hint(fmt.Errorf("%s: %w", line, err), "run %q to see why", line)
	}
	return result.Stdout, nil
}

func (p Program) command(dir Scratch, env, args []string) process.Command {
	// Some programs believe PWD over their real directory.
	return process.Command{Args: append([]string{p.Name}, args...), Dir: dir.Work(),
		Env: p.Env.With(env...).With("PWD=" + dir.Work())}
}
