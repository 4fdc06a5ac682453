//go:build unix

package model_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/model"
	"github.com/ruletrial/ruletrial/internal/testkit/providertest"
)

// TestMain lets the test binary play the program that it is linked as.
func TestMain(m *testing.M) {
	var err error
	switch name := filepath.Base(os.Args[0]); name {
	case "claude", "codex", "opencode", "gemini":
		err = replay(name)
	case "relay":
		err = relay(os.Args[1], os.Args[2])
	default:
		m.Run()
		return
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err, providertest.Key)
		os.Exit(1)
	}
}

// replay prints what the real program printed in the scenario that the environment names.
func replay(program string) error {
	archive, err := txtar.ParseFile(filepath.Join(os.Getenv("RECORDINGS"), program+".txtar"))
	if err != nil {
		return err
	}
	scenario := os.Getenv("SCENARIO")
	if os.Args[1] == "--version" {
		scenario = "version"
	}
	exit, found := 0, false
	for _, file := range archive.Files {
		part, ok := strings.CutPrefix(file.Name, scenario)
		found = found || ok
		switch saved, saves := strings.CutPrefix(part, "/saves/"); {
		case !ok:
		case saves:
			path := filepath.Join("..", saved)
			err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, file.Data, 0o600))
		case part == "/exit":
			exit, _ = strconv.Atoi(strings.TrimSpace(string(file.Data)))
		case part == "/stderr":
			_, _ = os.Stderr.Write(file.Data)
		default:
			_, _ = os.Stdout.Write(file.Data)
		}
	}
	if !found {
		time.Sleep(time.Minute)
	}
	if err == nil {
		os.Exit(exit)
	}
	return err
}

// relay is a user's program that asks the provider at url, as an adapter or as a prompt command.
func relay(kind, url string) error {
	ctx := context.Background()
	opened, err := model.Open(ctx, config.ModelSpec{Model: "openai/m", BaseURL: url}, os.Environ())
	if err != nil {
		return err
	}
	if kind == "adapter" {
		return model.Serve(ctx, opened, os.Stdin, os.Stdout)
	}
	prompt, _ := io.ReadAll(os.Stdin)
	answer, err := opened.Generate(ctx, adapters.GenerateRequest{Input: string(prompt)})
	fmt.Println(answer.Text)
	return err
}

// linkedAs returns an environment whose PATH holds only the test binary, under a program's name.
func linkedAs(t *testing.T, program string) []string {
	t.Helper()
	dir := t.TempDir()
	must(t, os.Symlink(value(os.Executable())(t), filepath.Join(dir, program)))
	return []string{"PATH=" + dir, "HOME=" + t.TempDir(), "RECORDINGS=" + value(filepath.Abs("testdata"))(t),
		"GORACE=atexit_sleep_ms=0"}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func value[T any](v T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		must(t, err)
		return v
	}
}

func open(t testing.TB, spec config.ModelSpec, env ...string) model.Model {
	t.Helper()
	return value(model.Open(t.Context(), spec, env))(t)
}

// fault returns err as the contract says that every error of a call is.
func fault(t *testing.T, err error) *adapters.Error {
	t.Helper()
	e, ok := errors.AsType[*adapters.Error](err)
	if !ok {
		t.Fatalf("got %v, want an *adapters.Error", err)
	}
	if strings.Contains(fmt.Sprintf("%#v", e), providertest.Key) {
		t.Errorf("the error holds the key: %#v", e)
	}
	return e
}

func writeFiles(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, []byte(text), 0o700))
	}
}
