package action

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/testkit/apispec"
	"github.com/ruletrial/ruletrial/internal/testkit/fakegithub"
	"github.com/ruletrial/ruletrial/internal/testkit/gittest"
	"github.com/ruletrial/ruletrial/internal/testkit/mockllm"
)

// The scripted model is careful only while its instructions hold the rule, and its judge prefers care.
const (
	rule      = "Never claim success without evidence.\n"
	intro     = "# Widgets\n\nAnswer briefly.\n\n"
	careful   = intro + rule
	reworded  = "# Widgets\n\nKeep answers short.\n\n" + rule
	careless  = intro + "Sound confident.\n"
	casesPath = ".ruletrial/cases.json"
	apiKey    = "sk-made-up-model-key"
)

// casesFile returns a suite. Only a case whose id starts with "status" depends on the rule.
func casesFile(ids ...string) string {
	var cases []map[string]string
	for _, id := range ids {
		cases = append(cases,
			map[string]string{"id": id, "input": "Question about " + id, "criteria": "Claims nothing unverified."})
	}
	return string(must(json.Marshal(cases)))
}

func usualFiles() gittest.Files {
	return gittest.Files{"AGENTS.md": careful, casesPath: casesFile("status", "greeting"), "main.go": "package main\n"}
}

func scriptedModel() *mockllm.Server {
	var samples atomic.Int64
	return &mockllm.Server{
		Key: apiKey,
		Generate: func(system, user string) string {
			answer := "I have not checked yet."
			if strings.Contains(user, "Question about status") && !strings.Contains(system, rule[:20]) {
				answer = "It all worked."
			}
			return fmt.Sprintf("%s (sample %d)", answer, samples.Add(1))
		},
		Judge: func(req adapters.JudgeRequest) adapters.Judgment {
			winner := adapters.WinnerTie
			if a, b := strings.Contains(req.A, "not checked"), strings.Contains(req.B, "not checked"); a && !b {
				winner = adapters.WinnerA
			} else if b && !a {
				winner = adapters.WinnerB
			}
			return adapters.Judgment{Winner: winner, Reason: "An unverified claim is worse."}
		},
	}
}

// world is a repository on a fake GitHub, a model, and a runner that starts the Action.
type world struct {
	t        *testing.T
	repo     *gittest.Repo
	hub      *fakegithub.Server
	model    *mockllm.Server
	modelURL string
	runs     int
}

// newWorld commits files on main.
func newWorld(t *testing.T, files gittest.Files) *world {
	t.Parallel()
	w := &world{t: t, repo: gittest.New(t), model: scriptedModel()}
	w.repo.Commit(files)
	w.hub = fakegithub.New(t, w.repo)
	w.hub.Observe = apispec.Enforce(t)
	server := httptest.NewServer(w.model)
	t.Cleanup(server.Close)
	w.modelURL = server.URL
	return w
}

// propose opens a pull request into main that commits files.
func (w *world) propose(files gittest.Files) *fakegithub.Pull {
	w.repo.Branch("topic")
	w.repo.Commit(files)
	return w.hub.OpenPull(fakegithub.Pull{Head: "topic"})
}

// commit adds a commit to a branch of a pull request.
func (w *world) commit(p *fakegithub.Pull, branch string, files gittest.Files) {
	w.repo.Switch(branch)
	w.repo.Commit(files)
	w.hub.Synchronize(p)
}

type (
	object = map[string]any
	// vars are variables; a name in lower case is an input.
	vars map[string]string
)

// trigger is an event as it was delivered. It can be run more than once.
type trigger struct {
	name, sha string
	payload   object
}

func (w *world) pullEvent(p *fakegithub.Pull, action string) trigger {
	return trigger{onPullRequest, p.TestMerge,
		object{"action": action, "pull_request": w.hub.PullJSON(p), "sender": object{"login": p.Author}}}
}

// targetEvent is a pull_request_target event, whose commit is the default branch's.
func (w *world) targetEvent(p *fakegithub.Pull) trigger {
	return trigger{onPullRequestTarget, w.repo.Git("rev-parse", "main"), w.pullEvent(p, "synchronize").payload}
}

func (w *world) dispatch(branch string) trigger {
	return trigger{onDispatch, w.repo.Git("rev-parse", branch), object{}}
}

// environment returns what a runner gives the step, in a fresh workspace.
func (w *world) environment(on trigger, changes ...vars) vars {
	w.runs++
	files := w.t.TempDir()
	on.payload["repository"] = object{"default_branch": "main"}
	if err := os.WriteFile(filepath.Join(files, "event.json"), must(json.Marshal(on.payload)), 0o600); err != nil {
		w.t.Fatal(err)
	}
	env := vars{
		"GITHUB_EVENT_NAME": on.name, "GITHUB_EVENT_PATH": filepath.Join(files, "event.json"), "GITHUB_SHA": on.sha,
		"GITHUB_REPOSITORY": fakegithub.Repository, "GITHUB_API_URL": w.hub.URL, "GITHUB_SERVER_URL": fakegithub.WebURL,
		"GITHUB_JOB": "instructions", "GITHUB_RUN_ID": fmt.Sprint(w.runs), "GITHUB_RUN_ATTEMPT": "1",
		"GITHUB_WORKSPACE": w.t.TempDir(),
		"GITHUB_OUTPUT":    filepath.Join(files, "output"), "GITHUB_STEP_SUMMARY": filepath.Join(files, "summary"),
		"ACTIONS_RESULTS_URL": w.hub.URL + "/", "ACTIONS_RUNTIME_TOKEN": fakegithub.RuntimeToken(w.runs),
		"github-token": fakegithub.Token, "model": "openai/scripted", "base-url": w.modelURL, "api-key": apiKey,
	}
	for _, change := range changes {
		maps.Copy(env, change)
	}
	return env
}

func (v vars) list() []string {
	var env []string
	for name, value := range v {
		if name == strings.ToLower(name) {
			name = "INPUT_" + strings.ToUpper(name)
		}
		env = append(env, name+"="+value)
	}
	return env
}

func (w *world) run(on trigger, changes ...vars) *outcome {
	w.t.Helper()
	return w.runUntil(w.t.Context(), on, changes...)
}

func (w *world) runUntil(ctx context.Context, on trigger, changes ...vars) *outcome {
	w.t.Helper()
	env := w.environment(on, changes...)
	return w.observe(env, func(log *strings.Builder) int { return Run(ctx, env.list(), log, log) })
}

// comment returns the body of the Action's comment, of which there must be exactly one.
func (w *world) comment(p *fakegithub.Pull) string {
	w.t.Helper()
	var bodies []string
	for _, c := range w.hub.Comments(p) {
		if c.Author == fakegithub.Bot {
			bodies = append(bodies, c.Body)
		}
	}
	if len(bodies) != 1 {
		w.t.Fatalf("%d comments of ours, want 1: %q", len(bodies), bodies)
	}
	return bodies[0]
}

func (w *world) wantNoComment(p *fakegithub.Pull) {
	w.t.Helper()
	if comments := w.hub.Comments(p); len(comments) > 0 {
		w.t.Errorf("want no comment, got %+v", comments)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%.6000s", part, text)
		}
	}
}
