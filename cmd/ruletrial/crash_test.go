//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/testkit/fakemodel"
	"github.com/ruletrial/ruletrial/internal/testkit/mockllm"
	"github.com/ruletrial/ruletrial/internal/verdict"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
)

const (
	benchCases  = 12
	benchCalls  = 4 * benchCases
	maxInFlight = 4
)

// workbench is a directory with two texts and a suite, and a model to compare them on.
type workbench struct {
	dir, url string
	model    *mockllm.Server
}

func newWorkbench(t *testing.T, intercept func(mockllm.Call, *http.Request)) workbench {
	w := workbench{dir: t.TempDir(), model: (&fakemodel.Model{}).Server()}
	w.model.Intercept = func(_ http.ResponseWriter, r *http.Request, call mockllm.Call) bool {
		intercept(call, r)
		return false
	}
	server := httptest.NewServer(w.model)
	t.Cleanup(server.Close)
	w.url = server.URL
	var cases []byte
	for i := range benchCases {
		cases = fmt.Appendf(cases, `{"id": "c%d", "input": "task %d", "criteria": "Is right."}`+"\n", i, i)
	}
	for name, content := range map[string][]byte{"old.md": []byte("old"), "new.md": []byte("HELP"),
		"cases.jsonl": cases} {
		if err := os.WriteFile(filepath.Join(w.dir, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return w
}

func (w workbench) compare(out string) *exec.Cmd {
	cmd := exec.Command("ruletrial", "compare", "--old", "old.md", "--new", "new.md",
		"--cases", "cases.jsonl", "--out", out,
		"--model", "openai/m", "--base-url", w.url, "--cache-dir", "cache", "--concurrency", fmt.Sprint(maxInFlight))
	cmd.Dir, cmd.Env = w.dir, []string{"GORACE=atexit_sleep_ms=0"}
	return cmd
}

func (w workbench) read(t *testing.T, out string) *report.Comparison {
	t.Helper()
	f, err := report.Read(filepath.Join(w.dir, out))
	if err != nil {
		t.Fatal(err)
	}
	if _, differences := derive.Verify(f); len(differences) > 0 {
		t.Errorf("%s is not consistent: %q", out, differences)
	}
	return f.Comparison
}

// signalAt runs a comparison and signals it when the model gets its nth request, which is never answered.
func signalAt(t *testing.T, n int, signal os.Signal, prepare ...func(workbench)) (workbench, *os.ProcessState) {
	reached := make(chan struct{})
	w := newWorkbench(t, func(call mockllm.Call, r *http.Request) {
		if call.N == n {
			close(reached)
			<-r.Context().Done()
		}
	})
	for _, change := range prepare {
		change(w)
	}
	cmd := w.compare("first.json")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	<-reached
	if err := cmd.Process.Signal(signal); err != nil {
		t.Fatal(err)
	}
	_ = cmd.Wait()
	return w, cmd.ProcessState
}

func TestARerunAfterAKillIsAResume(t *testing.T) {
	rng, tried := rand.New(rand.NewPCG(1, 2)), map[int]bool{}
	for range 50 {
		n := 1 + rng.IntN(benchCalls)
		if tried[n] {
			continue
		}
		tried[n] = true
		w, _ := signalAt(t, n, syscall.SIGKILL)
		if c := w.read(t, "first.json"); c.Status != report.Running || c.Summary.Verdict != verdict.Incomplete {
			t.Errorf("killed at call %d: %s, %s", n, c.Status, c.Summary.Verdict)
		}
		if out, err := w.compare("second.json").CombinedOutput(); err != nil {
			t.Fatalf("killed at call %d: %v\n%s", n, err, out)
		}
		if repeated := w.model.Calls() - benchCalls; repeated < 1 || repeated > maxInFlight {
			t.Errorf("killed at call %d: %d calls were repeated", n, repeated)
		}
	}
}

func TestARunKilledInMidLoopRepeatsOnlyTheStepsInFlight(t *testing.T) {
	const steps = 5
	asAgent := func(w workbench) {
		w.model.Step = func(req adapters.StepRequest) adapters.Step {
			if len(req.History) == steps-1 {
				return adapters.Step{Text: "Done."}
			}
			return mockllm.Use("shell", "command", "echo $RANDOM >> log; cat log; make")
		}
		var cases []byte
		for i := range benchCases {
			cases = fmt.Appendf(cases, `{"id": "c%d", "input": "task %d", "checks": {"ran": ["^make"]}}`+"\n", i, i)
		}
		if err := os.WriteFile(filepath.Join(w.dir, "cases.jsonl"), cases, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, n := range []int{3, 37, 118} {
		w, _ := signalAt(t, n, syscall.SIGKILL, asAgent)
		w.read(t, "first.json")
		_ = w.compare("second.json").Run() // Ties are no improvement, so it does not exit with 0.
		repeated := w.model.Calls() - 2*steps*benchCases
		if c := w.read(t, "second.json"); c.Summary.Tie != benchCases || repeated < 1 || repeated > maxInFlight {
			t.Errorf("killed at call %d: %d steps were repeated, for %+v", n, repeated, c.Summary)
		}
	}
}

func TestAnInterruptKeepsTheEvidence(t *testing.T) {
	w, state := signalAt(t, benchCalls, os.Interrupt)
	c := w.read(t, "first.json")
	info, err := os.Stat(filepath.Join(w.dir, "first.json"))
	if state.ExitCode() != 130 || c.Status != report.Interrupted || c.Summary.New == 0 ||
		err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("exit %d, %s, %+v, %v", state.ExitCode(), c.Status, c.Summary, info.Mode())
	}
}

func TestTwoRunsShareACache(t *testing.T) {
	w := newWorkbench(t, func(mockllm.Call, *http.Request) {})
	var outputs [2]bytes.Buffer
	runs := []*exec.Cmd{w.compare("0.json"), w.compare("1.json")}
	for i, cmd := range runs {
		cmd.Stdout = &outputs[i]
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
	}
	for i, cmd := range runs {
		var summary report.Summary
		if err := cmd.Wait(); err != nil || json.Unmarshal(outputs[i].Bytes(), &summary) != nil ||
			summary.New != benchCases {
			t.Errorf("run %d: %v, %s", i, err, &outputs[i])
		}
		w.read(t, fmt.Sprint(i, ".json"))
	}
}
