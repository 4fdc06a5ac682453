package cli

import (
	"encoding/json"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/examples"
	"github.com/ruletrial/ruletrial/internal/model/script"
	"github.com/ruletrial/ruletrial/internal/testkit/fakegithub"
	"github.com/ruletrial/ruletrial/internal/testkit/gittest"
	"github.com/ruletrial/ruletrial/internal/testkit/mockllm"
)

var userMessage = regexp.MustCompile(`(?s)^.*?\n\n(?:<context>\n(.*)\n</context>\n\n)?(.*)`)

// serveScript puts the demo's model behind a provider's API, and returns the address.
func serveScript(t *testing.T) string {
	model := script.New()
	server := httptest.NewServer(&mockllm.Server{
		Generate: func(system, user string) string {
			parts := userMessage.FindStringSubmatch(user)
			req := adapters.GenerateRequest{Instruction: system, Context: parts[1], Input: parts[2]}
			answer, _ := model.Generate(t.Context(), req)
			return answer.Text
		},
		Step: func(req adapters.StepRequest) adapters.Step {
			step, _ := model.Step(t.Context(), req)
			return step
		},
		Judge: func(req adapters.JudgeRequest) adapters.Judgment {
			judgment, _ := model.Judge(t.Context(), req)
			return judgment
		},
	})
	t.Cleanup(server.Close)
	return server.URL
}

func TestCheckAndTheActionBlockTheDemosEditOverHTTP(t *testing.T) {
	files := gittest.Files{}
	for _, name := range []string{"AGENTS.md", ".ruletrial/cases.json"} {
		data, err := examples.Repository.ReadFile("repository/" + name)
		if err != nil {
			t.Fatal(err)
		}
		files[name] = string(data)
	}
	repo := gittest.New(t)
	repo.Commit(files)
	repo.Branch("topic")
	edit := strings.NewReplacer(harmfulEdit().replacements...)
	repo.Commit(gittest.Files{"AGENTS.md": edit.Replace(files["AGENTS.md"])})
	t.Chdir(repo.Dir)

	var out strings.Builder
	args := []string{"check", "--model", "openai/m", "--base-url", serveScript(t), "--concurrency", "1", "--no-cache"}
	if code := Run(t.Context(), args, repo.Env, nil, &out, &out); code != 2 ||
		!strings.Contains(out.String(), "To blame: AGENTS.md:12\n") ||
		!strings.Contains(out.String(), "Old ran `make test`; new did not.") {
		t.Errorf("check exits %d:\n%s", code, &out)
	}

	hub, dir := fakegithub.New(t, repo), t.TempDir()
	pull := hub.OpenPull(fakegithub.Pull{Head: "topic"})
	event, _ := json.Marshal(map[string]json.RawMessage{"action": []byte(`"opened"`), "pull_request": hub.PullJSON(pull)})
	if err := os.WriteFile(filepath.Join(dir, "event.json"), event, 0o600); err != nil {
		t.Fatal(err)
	}
	code := Run(t.Context(), []string{"action"}, []string{
		"GITHUB_EVENT_NAME=pull_request", "GITHUB_EVENT_PATH=" + filepath.Join(dir, "event.json"),
		"GITHUB_SHA=" + pull.TestMerge, "GITHUB_REPOSITORY=" + fakegithub.Repository, "GITHUB_WORKSPACE=" + dir,
		"GITHUB_API_URL=" + hub.URL, "GITHUB_GRAPHQL_URL=" + hub.URL + "/graphql", "INPUT_GITHUB-TOKEN=" + fakegithub.Token,
		"INPUT_MODEL=openai/m", "INPUT_BASE-URL=" + serveScript(t), "INPUT_CONCURRENCY=1",
	}, nil, &out, &out)
	comments := hub.Comments(pull)
	if code != 2 || len(comments) != 1 || !strings.Contains(comments[0].Body, "**To blame:** AGENTS.md:12\n") ||
		!strings.Contains(comments[0].Body, "Old ran <code>make test</code>; new did not.") {
		t.Errorf("the Action exits %d with the comments %v:\n%s", code, comments, &out)
	}
}
