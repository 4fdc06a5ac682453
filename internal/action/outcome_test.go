package action

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/testkit/fakegithub"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

// outcome is what a runner sees of one run.
type outcome struct {
	t            *testing.T
	code         int
	log, summary string
	outputs      map[string]string
	workspace    string
	// calls and requests are those of this run alone, to the model and to GitHub's API.
	calls    int
	requests []string
}

// observe starts a run, and holds it to what is true of every run: it leaks no
// secret, and issues no workflow command but its own annotations.
func (w *world) observe(env vars, start func(log *strings.Builder) int) *outcome {
	w.t.Helper()
	calls, requests := w.model.Calls(), len(w.hub.Requests())
	var log strings.Builder
	o := &outcome{t: w.t, code: start(&log), workspace: env["GITHUB_WORKSPACE"]}
	summary, _ := os.ReadFile(env["GITHUB_STEP_SUMMARY"])
	outputs, _ := os.ReadFile(env["GITHUB_OUTPUT"])
	o.log, o.summary, o.outputs = log.String(), string(summary), parseOutputs(string(outputs))
	o.calls, o.requests = w.model.Calls()-calls, w.hub.Requests()[requests:]

	published := o.log + o.summary + string(outputs) + fmt.Sprint(w.hub.Comments(&fakegithub.Pull{Number: 1})) +
		allText(os.DirFS(o.workspace))
	for _, upload := range append(w.hub.Artifacts(), w.hub.Caches()...) {
		published += allText(unzip(upload.Data))
	}
	for _, secret := range []string{apiKey, fakegithub.Token, fakegithub.ReadOnlyToken,
		fakegithub.RuntimeToken(w.runs), fakegithub.Signature} {
		if strings.Contains(published, secret) {
			w.t.Errorf("the secret %q was published", secret)
		}
	}
	// An endpoint can be a secret too, and the runner masks it only in the log.
	if strings.Contains(strings.TrimPrefix(published, o.log), strings.TrimPrefix(w.modelURL, "http://")) {
		w.t.Error("the model's endpoint was published")
	}
	for _, command := range commandsIn(o.log) {
		if !ownAnnotation.MatchString(command) {
			w.t.Errorf("the log issues the command %q", command)
		}
	}
	return o
}

var ownAnnotation = regexp.MustCompile(`^::(notice|warning|error) [^:]*title=ruletrial[^:]*::`)

// commandsIn returns the lines of a log that the runner would act on.
func commandsIn(log string) []string {
	lines := strings.FieldsFunc(log, func(r rune) bool { return r == '\n' || r == '\r' })
	return slices.DeleteFunc(lines, func(line string) bool {
		return !strings.HasPrefix(strings.TrimSpace(line), "::") && !strings.Contains(line, "##[")
	})
}

// parseOutputs reads GITHUB_OUTPUT as the runner does.
func parseOutputs(text string) map[string]string {
	outputs := map[string]string{}
	for text != "" {
		var line string
		line, text, _ = strings.Cut(text, "\n")
		if name, delimiter, multiline := strings.Cut(line, "<<"); multiline {
			outputs[name], text, _ = strings.Cut(text, "\n"+delimiter+"\n")
		} else {
			name, value, _ := strings.Cut(line, "=")
			outputs[name] = value
		}
	}
	return outputs
}

func unzip(data []byte) fs.FS { return must(zip.NewReader(bytes.NewReader(data), int64(len(data)))) }

func allText(dir fs.FS) string {
	var text strings.Builder
	_ = fs.WalkDir(dir, ".", func(name string, _ fs.DirEntry, _ error) error {
		data, _ := fs.ReadFile(dir, name)
		text.Write(data)
		return nil
	})
	return text.String()
}

// want checks the verdict and the exit code, and that the outputs agree with them.
func (o *outcome) want(v verdict.Verdict, code int) *outcome {
	o.t.Helper()
	if o.outputs["verdict"] != string(v) || o.code != code || o.outputs["passed"] != fmt.Sprint(code == 0) {
		o.t.Fatalf("exit %d with outputs %v, want %s and exit %d; the log:\n%.8000s", o.code, o.outputs, v, code, o.log)
	}
	return o
}

func (o *outcome) wantNoCalls() *outcome {
	o.t.Helper()
	if o.calls != 0 {
		o.t.Errorf("%d model calls, want none", o.calls)
	}
	return o
}

// annotations returns the commands of one level, one to a line.
func (o *outcome) annotations(kind diag.Level) string {
	return strings.Join(slices.DeleteFunc(commandsIn(o.log), func(line string) bool {
		return !strings.HasPrefix(line, "::"+string(kind))
	}), "\n")
}

func (o *outcome) report() *report.Gate {
	return readReport(os.DirFS(filepath.Join(o.workspace, o.outputs["report-dir"])))
}

func readReport(dir fs.FS) *report.Gate {
	var rep report.Gate
	if err := json.Unmarshal(must(fs.ReadFile(dir, "report.json")), &rep); err != nil {
		panic(err)
	}
	return &rep
}
