package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/study/propose"
	"github.com/ruletrial/ruletrial/internal/testkit/gittest"
	"github.com/ruletrial/ruletrial/internal/testkit/mockllm"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

const (
	suitePath = ".ruletrial/cases.yml"
	// Answers that start with these are sent as a reply that was cut off, an HTTP error, and a long wait.
	cutOff, rejected, throttled = "(cut off)", "(rejected)", "(throttled)"
)

// asked is a request for an answer. N counts those with the same model, text and input, from 1.
type asked struct {
	model, text, input string
	n                  int
}

func (a asked) isNew() bool { return strings.Contains(a.text, "New") }

// says returns an answer with these words that is like no other.
func (a asked) says(words string) string {
	return fmt.Sprintf("%s (%s, %d, %d)", words, a.input, len(a.text), a.n)
}

// scene is an edit and a scripted model behind a provider's API, for the real check command.
type scene struct {
	// AGENTS.md goes from "Old text." to "New text, longer." unless these say otherwise.
	base, edit gittest.Files
	answer     func(asked) string
	// agent plays the model where it has tools or later turns.
	agent mockllm.Script
	// judge is gradeByWords unless set.
	judge func(adapters.JudgeRequest) adapters.Judgment
	// mapped is the reply to the question on coverage. If it is empty, that call is rejected.
	mapped string
	// mapFor has other replies, for questions that hold some text.
	mapFor map[string]string
	// proposer answers the questions of fix, which are kept. It is fakemodel's unless set.
	proposer  func(propose.Question) []propose.Proposal
	questions []string
	env       []string

	repo       *gittest.Repo
	url, cache string
}

// cases returns a suite in which case "id3" has the input "task id3". Each has these further fields.
func cases(id string, n int, fields string) (suite string) {
	for i := range n {
		suite += fmt.Sprintf("- {id: %s%d, input: task %[1]s%d, %s}\n", id, i, fields)
	}
	return suite
}

// gradeByWords takes a criterion as met by an answer that holds its last word. It always prefers the longer answer.
func gradeByWords(req adapters.JudgeRequest) adapters.Judgment {
	j := adapters.Judgment{Winner: "tie", Reason: "By length."}
	if len(req.A) != len(req.B) {
		j.Winner = map[bool]adapters.Winner{true: "a", false: "b"}[len(req.A) > len(req.B)]
	}
	grade := map[bool]adapters.Grade{true: adapters.Met, false: adapters.Unmet}
	for _, criterion := range adapters.SplitCriteria(req.Criteria) {
		word := criterion[strings.LastIndex(criterion, " ")+1:]
		j.Grades = append(j.Grades,
			adapters.Grades{A: grade[strings.Contains(req.A, word)], B: grade[strings.Contains(req.B, word)]})
	}
	return j
}

func (s *scene) open(t *testing.T) {
	var mu sync.Mutex
	counts := map[asked]int{}
	mock := &mockllm.Server{Judge: gradeByWords, Step: s.agent}
	if s.judge != nil {
		mock.Judge = s.judge
	}
	mock.Intercept = func(w http.ResponseWriter, _ *http.Request, call mockllm.Call) bool {
		if call.Judging || len(call.Step.Tools)+len(call.Step.History) > 0 {
			return false
		}
		text := cmp.Or(s.mapped, rejected)
		for part, reply := range s.mapFor {
			if strings.Contains(call.User, part) {
				text = reply
			}
		}
		if strings.HasPrefix(call.System, propose.Opening) {
			text = s.proposal(call.User)
		} else if !strings.HasPrefix(call.System, "You match changes") {
			a := asked{model: call.Model, text: call.System, input: call.User[strings.LastIndex(call.User, "\n")+1:]}
			mu.Lock()
			counts[a]++
			a.n = counts[a]
			mu.Unlock()
			text = s.answer(a)
		}
		switch {
		case strings.HasPrefix(text, rejected):
			mockllm.Reject(w, http.StatusBadRequest, "context_length_exceeded")
		case strings.HasPrefix(text, throttled):
			w.Header().Set("Retry-After", "600")
			mockllm.Reject(w, http.StatusTooManyRequests, "rate_limit_exceeded")
		case strings.HasPrefix(text, cutOff):
			mockllm.Reply(w, call, text, "length")
		default:
			mockllm.Reply(w, call, text, "stop")
		}
		return true
	}
	server := httptest.NewServer(mock)
	t.Cleanup(server.Close)

	base, edit := gittest.Files{"AGENTS.md": "Old text.\n"}, gittest.Files{"AGENTS.md": "New text, longer.\n"}
	maps.Copy(base, s.base)
	maps.Copy(edit, s.edit)
	s.url, s.cache, s.repo = server.URL, t.TempDir(), gittest.New(t)
	s.repo.Commit(base)
	s.repo.Write(edit)
	t.Chdir(s.repo.Dir)
}

// outcome is a run's report, its exit code, and its views: each file by name, "stdout", "stderr" and "junit".
type outcome struct {
	report.Gate
	code  int
	views map[string]string
}

func (s *scene) check(t *testing.T, flags ...string) outcome {
	t.Helper()
	return s.gate(t, "check", flags...)
}

// gate runs a command that gives a gate's report.
func (s *scene) gate(t *testing.T, command string, flags ...string) outcome {
	t.Helper()
	var g report.Gate
	o := s.ask(t, command, &g, flags...)
	o.Gate = g
	return o
}

// ask runs a command, reads its report, and holds that to what verify derives. Runs of one scene share a cache.
func (s *scene) ask(t *testing.T, command string, into report.Report, flags ...string) outcome {
	t.Helper()
	if s.repo == nil {
		s.open(t)
	}
	var stdout, stderr strings.Builder
	dir, env := t.TempDir(), append(slices.Clone(s.repo.Env), s.env...)
	saved := filepath.Join(dir, "report.json")
	args := []string{command, "--model", "openai/m", "--judge-model", "openai/j", "--base-url", s.url,
		"--concurrency", "1", "--out", dir}
	if slices.Contains(flags, "--prompt-command") || slices.Contains(flags, "--adapter") {
		args = []string{command, "--out", dir}
	}
	if !slices.Contains(flags, "--no-cache") {
		args = append(args, "--cache-dir", s.cache)
	}
	o := outcome{code: Run(t.Context(), append(args, flags...), env, nil, &stdout, &stderr)}
	o.views = map[string]string{"stdout": stdout.String(), "stderr": stderr.String()}
	files, _ := os.ReadDir(dir)
	for _, f := range files {
		data, _ := os.ReadFile(filepath.Join(dir, f.Name()))
		o.views[f.Name()] = string(data)
	}
	if err := json.Unmarshal([]byte(o.views["report.json"]), into); err != nil {
		t.Fatalf("no report: %v\n%s", err, &stderr)
	}
	if Run(t.Context(), []string{"verify", saved}, env, nil, &stderr, &stderr) != 0 {
		t.Errorf("verify: %s", &stderr)
	}
	stdout.Reset()
	Run(t.Context(), []string{"report", saved, "--format", "junit"}, env, nil, &stdout, &stdout)
	o.views["junit"] = stdout.String()
	return o
}

func (o outcome) firstCase() report.Case { return o.Targets[0].Comparison.Cases[0] }

// is requires a verdict, and these notes on the first target.
func (o outcome) is(t *testing.T, want verdict.Verdict, notes ...diag.Code) {
	t.Helper()
	if o.Verdict != want {
		t.Errorf("the verdict is %s, want %s:\n%s", o.Verdict, want, o.views["stdout"])
	}
	for _, code := range notes {
		if !slices.ContainsFunc(o.Targets[0].Comparison.Notes, func(d diag.Diagnostic) bool { return d.Code == code }) {
			t.Errorf("no note %s:\n%s", code, o.views["stdout"])
		}
	}
}

// shows requires a text in the terminal, the comment and the page.
func (o outcome) shows(t *testing.T, text string) {
	t.Helper()
	for _, name := range []string{"stdout", "report.md", "report.html"} {
		view := strings.NewReplacer(`\$`, "$", "&#43;", "+").Replace(o.views[name])
		if !strings.Contains(strings.Join(strings.Fields(view), " "), text) {
			t.Errorf("%s lacks %q:\n%.2000s", name, text, o.views[name])
		}
	}
}
