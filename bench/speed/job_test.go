//go:build linux

package speed

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ruletrial/ruletrial/internal/testkit/gittest"
	"github.com/ruletrial/ruletrial/internal/testkit/mockllm"
)

// instructions are about 3.8 KB.
func instructions(side string) string {
	return "The " + side + " rules.\n" +
		strings.Repeat("Run the tests before you call a change done, and say what failed.\n", 57)
}

func suite(cases int) string {
	items := make([]string, cases)
	for i := range items {
		items[i] = fmt.Sprintf(`{"id": "c%d", "input": "How do I test change %d?", `+
			`"criteria": "the more helpful answer", "checks": {"contains": ["go test"]}}`, i, i)
	}
	return "[" + strings.Join(items, ",\n") + "]"
}

// job is one comparison, set up for both tools: the same texts, inputs, check and criterion.
type job struct {
	b     *testing.B
	repo  *gittest.Repo
	url   string
	cases int
	// Of the calls, maps are those for coverage. They are timed, but belong to no case.
	calls, maps atomic.Int64
}

func newJob(b *testing.B, cases int, latency time.Duration) *job {
	j := &job{b: b, repo: gittest.New(b), cases: cases}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		n := j.calls.Add(1)
		var req struct{ Model string }
		body, err := io.ReadAll(r.Body)
		if err != nil || json.Unmarshal(body, &req) != nil {
			mockllm.Reject(w, http.StatusBadRequest, "bad_request")
			return
		}
		time.Sleep(latency)
		// An answer is about 600 bytes, and no two are the same. promptfoo's judge gives an index.
		answer := fmt.Sprintf("Answer %d: run go test. %s", n, strings.Repeat("Then read what it says. ", 24))
		// Both judges pick the first answer, so no trial is rerun or saves its second judgment.
		verdicts := map[string]string{"judge": `{"reason": "It is more helpful.", "winner": "a"}`, "index": "0"}
		if req.Model == "judge" && bytes.Contains(body, []byte("Which cases reach")) {
			j.maps.Add(1)
			verdicts["judge"] = `{"hunks": [{"hunk": 1, "matters": false, "cases": []}]}`
		}
		mockllm.Reply(w, mockllm.Call{Model: req.Model}, cmp.Or(verdicts[req.Model], answer), "stop")
	}))
	b.Cleanup(server.Close)
	j.url = server.URL + "/v1"
	j.repo.Commit(gittest.Files{"AGENTS.md": instructions("old"), ".ruletrial/cases.json": suite(cases)})
	j.repo.Write(gittest.Files{"AGENTS.md": instructions("new")})
	return j
}

// ruletrial runs the whole gate: git, the default policy, checkpoints and all report files.
func (j *job) ruletrial() figures {
	return j.median(5, 4, nil, "ruletrial", "check", "--model", "openai/answer",
		"--judge-model", "openai/judge", "--base-url", j.url,
		"--concurrency", strconv.Itoa(concurrency), "--max-calls", "100000", "--no-cache", "--out", j.b.TempDir())
}

const promptfooConfig = `prompts: [{id: 'file://old.json', label: old}, {id: 'file://new.json', label: new}]
providers: [{id: 'openai:chat:answer', config: {apiBaseUrl: '%[1]s'}}]
defaultTest:
  options: {provider: {id: 'openai:chat:index', config: {apiBaseUrl: '%[1]s'}}}
  assert: [{type: contains, value: go test}, {type: select-best, value: the more helpful answer}]
tests: file://cases.csv
`

func (j *job) promptfoo() figures {
	files := gittest.Files{"promptfoo.yaml": fmt.Sprintf(promptfooConfig, j.url), "cases.csv": "task\n"}
	for _, side := range []string{"old", "new"} {
		files[side+".json"] = fmt.Sprintf(`[{"role": "system", "content": %q}, {"role": "user", "content": "{{task}}"}]`,
			instructions(side))
	}
	for i := range j.cases {
		files["cases.csv"] += fmt.Sprintf("How do I test change %d?\n", i)
	}
	j.repo.Write(files)
	// One prompt of each pair loses, which promptfoo counts as a failed test.
	env := []string{"OPENAI_API_KEY=made-up", "PROMPTFOO_FAILED_TEST_EXIT_CODE=0", "PROMPTFOO_DISABLE_TELEMETRY=1",
		"PROMPTFOO_DISABLE_UPDATE=1", "PROMPTFOO_DISABLE_SHARING=1", "PROMPTFOO_DISABLE_REMOTE_GENERATION=true"}
	return j.median(3, 3, env, "promptfoo", "eval", "-c", "promptfoo.yaml", "-j",
		strconv.Itoa(concurrency), "--no-cache", "--no-table", "--no-progress-bar")
}

// median runs a command several times, and requires that each run makes all its calls.
func (j *job) median(runs, callsPerCase int, env []string, command ...string) figures {
	var all []figures
	for range runs {
		j.calls.Store(0)
		j.maps.Store(0)
		all = append(all, measure(j.b, j.repo.Dir, append(env, j.repo.Env...), command...))
		if got := int(j.calls.Load() - j.maps.Load()); got != callsPerCase*j.cases {
			j.b.Fatalf("%s made %d calls for %d cases", command[0], got, j.cases)
		}
	}
	slices.SortFunc(all, func(a, b figures) int { return cmp.Compare(a.wall, b.wall) })
	median := all[runs/2]
	for _, f := range all {
		median.megabytes = max(median.megabytes, f.megabytes)
	}
	return median
}

// figures are a run's wall time and peak resident memory.
type figures struct {
	wall      time.Duration
	megabytes float64
}

func (f figures) String() string {
	return fmt.Sprintf("%.2f s, %.0f MB", f.wall.Seconds(), f.megabytes)
}

// measure runs a command under GNU time. A child's own account of its peak memory would
// start from that of this process, which forked it.
func measure(b *testing.B, dir string, env []string, command ...string) figures {
	peak := b.TempDir() + "/peak"
	cmd := exec.Command("time", append([]string{"-f", "%M", "-o", peak}, command...)...)
	cmd.Dir, cmd.Env = dir, append(slices.Clone(env), "PATH="+os.Getenv("PATH"))
	start := time.Now()
	out, err := cmd.CombinedOutput()
	wall := time.Since(start)
	if err != nil {
		b.Fatalf("%s: %v\n%s", command[0], err, out)
	}
	text, _ := os.ReadFile(peak)
	kilobytes, err := strconv.ParseFloat(strings.TrimSpace(string(text)), 64)
	if err != nil {
		b.Fatal(err)
	}
	return figures{wall, kilobytes * 1024 / 1e6}
}
