package action

import (
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/sethvargo/go-githubactions"

	"github.com/ruletrial/ruletrial/internal/config/environ"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/render"
)

// console is the only way to the runner: inputs, log, annotations, summary and outputs.
// Any text may be passed to it, and none can issue a workflow command or forge an output.
type console struct {
	mu     sync.Mutex
	runner *githubactions.Action
}

func newConsole(env environ.Env, stdout io.Writer) *console {
	return &console{runner: githubactions.New(githubactions.WithGetenv(env.Get), githubactions.WithWriter(stdout))}
}

func (c *console) logf(format string, args ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.runner.Infof("%s", render.Inert(strings.TrimSuffix(fmt.Sprintf(format, args...), "\n")))
}

// annotate marks lines of a file, or the run as a whole where there is no path.
func (c *console) annotate(a render.Annotation) {
	properties := githubactions.CommandProperties{"title": render.Inert(a.Title)}
	if a.Path != "" {
		properties["file"], properties["line"], properties["endLine"] = render.Inert(a.Path),
			fmt.Sprint(a.Line), fmt.Sprint(a.EndLine)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.runner.IssueCommand(&githubactions.Command{Name: string(a.Level), Properties: properties,
		Message: render.Inert(a.Message)})
}

func (c *console) say(level diag.Level, message string) {
	c.annotate(render.Annotation{Level: level, Title: "ruletrial", Message: message})
}

// warn reports a failure that leaves the verdict as it is.
func (c *console) warn(err error) {
	if err != nil {
		c.say(diag.Warning, withRemedy(err))
	}
}

func withRemedy(err error) string {
	if remedy := remedyOf(err); remedy != "" {
		return err.Error() + "\nhint: " + remedy
	}
	return err.Error()
}

func remedyOf(err error) string {
	remedy := diag.HintOf(err)
	if strings.Contains(remedy, " --") {
		remedy += " (in a workflow, each flag is the input of the same name)"
	}
	return remedy
}

func (c *console) summarize(markdown string) {
	c.warn(c.writeFile("GITHUB_STEP_SUMMARY", func() { c.runner.AddStepSummary(markdown) }))
}

// setOutput keeps a value to one line: the library ends a value at a fixed line, which a value could hold.
func (c *console) setOutput(name, value string) {
	value = strings.NewReplacer("\n", " ", "\r", " ").Replace(value)
	c.warn(c.writeFile("GITHUB_OUTPUT", func() { c.runner.SetOutput(name, value) }))
}

// writeFile runs a command that appends to the file that variable names, if it names
// one. The library reports a failure by panicking.
func (c *console) writeFile(variable string, write func()) (err error) {
	if c.runner.Getenv(variable) == "" {
		return nil
	}
	defer func() {
		if failure := recover(); failure != nil {
			err = fmt.Errorf("%s: %v", variable, failure)
		}
	}()
	write()
	return nil
}
