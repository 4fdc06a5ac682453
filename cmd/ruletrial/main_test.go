package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/itchyny/gojq"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/ruletrial/ruletrial/internal/model"
	"github.com/ruletrial/ruletrial/internal/testkit/fakemodel"
	"github.com/ruletrial/ruletrial/internal/testkit/mockllm"
)

// TestMain puts the real main on the PATH as ruletrial, beside an adapter program.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"ruletrial": main, "fake-adapter": fakeAdapter})
}

// fakeAdapter is the fake model as an adapter program. It fails with --fail, and with
// --calls N once it has been run N times in its directory.
func fakeAdapter() {
	fail, limit := flag.Bool("fail", false, ""), flag.Int("calls", 0, "")
	flag.Parse()
	if *limit > 0 {
		marks, _ := os.ReadFile("calls")
		*fail = len(marks) >= *limit || os.WriteFile("calls", append(marks, '.'), 0o600) != nil
	}
	if err := model.Serve(context.Background(), &fakemodel.Model{}, os.Stdin, os.Stdout); err != nil || *fail {
		fmt.Fprintln(os.Stderr, "a secret on stderr")
		os.Exit(7)
	}
}

type serverKey struct{}

// scripts returns what every script runs with: a scratch HOME, and the fake model as
// OPENAI_BASE_URL with its key in OPENAI_API_KEY. The model "unknown" does not exist,
// and "verbose" is always cut off.
func scripts(files ...string) testscript.Params {
	return testscript.Params{
		Files: files,
		Setup: func(env *testscript.Env) error {
			model := (&fakemodel.Model{}).Server()
			model.Key = "made-up-key-0123456789"
			model.Intercept = func(w http.ResponseWriter, _ *http.Request, call mockllm.Call) bool {
				switch call.Model {
				case "unknown":
					mockllm.Reject(w, http.StatusNotFound, "model_not_found")
				case "verbose":
					mockllm.Reply(w, call, "Well,", "length")
				default:
					return false
				}
				return true
			}
			server := httptest.NewServer(model)
			env.Defer(server.Close)
			env.Values[serverKey{}] = model
			source, err := filepath.Abs("../..")
			env.Vars = append(env.Vars, "HOME="+filepath.Join(env.WorkDir, "home"), "SOURCE="+source,
				"OPENAI_BASE_URL="+server.URL+"/v1", "OPENAI_API_KEY="+model.Key, "GIT_CONFIG_NOSYSTEM=1",
				"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.invalid",
				"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.invalid")
			return err
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits,
			"calls": calls, "commit": commit, "holds": holds, "tamper": tamper},
	}
}

func TestScripts(t *testing.T) {
	files, err := filepath.Glob("testdata/script/*.txtar")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, scripts(files...))
}

// exits CODE ARG... runs ruletrial and requires that exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	if err := ts.Exec("ruletrial", args[1:]...); err != nil {
		exit, ok := err.(interface{ ExitCode() int })
		if !ok {
			ts.Fatalf("%v", err)
		}
		code = exit.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s\n%s%s", code, args[0], ts.ReadFile("stdout"), ts.ReadFile("stderr"))
	}
}

// calls N requires that the model has had N requests so far.
func calls(ts *testscript.TestScript, _ bool, args []string) {
	if got := ts.Value(serverKey{}).(*mockllm.Server).Calls(); strconv.Itoa(got) != args[0] {
		ts.Fatalf("%d calls, want %s", got, args[0])
	}
}

// commit commits the current directory, which it makes a repository if it is none.
func commit(ts *testscript.TestScript, _ bool, _ []string) {
	for _, command := range []string{"init -q -b main", "add .", "commit -q -m change"} {
		ts.Check(ts.Exec("git", strings.Fields(command)...))
	}
}

func jq(ts *testscript.TestScript, file, program string) []byte {
	var input any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(file)), &input))
	query, err := gojq.Parse(program)
	ts.Check(err)
	result, _ := query.Run(input).Next()
	if err, failed := result.(error); failed {
		ts.Fatalf("%v", err)
	}
	data, err := json.Marshal(result)
	ts.Check(err)
	return data
}

// holds FILE PREDICATE requires a jq predicate of a JSON file.
func holds(ts *testscript.TestScript, _ bool, args []string) {
	if got := jq(ts, args[0], args[1]); string(got) != "true" {
		ts.Fatalf("got %s", got)
	}
}

// tamper FILE PROGRAM writes what a jq program makes of a file to tampered.json.
func tamper(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs("tampered.json"), jq(ts, args[0], args[1]), 0o600))
}
