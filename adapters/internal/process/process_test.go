//go:build unix

package process

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"
)

func watched(ctx context.Context, script string, watch func([]byte) error) error {
	_, err := Run(ctx,
		Command{Args: []string{"sh", "-c", script}, Env: []string{"PATH=" + os.Getenv("PATH")}, Watch: watch})
	return err
}

func TestWatchEndsTheProgram(t *testing.T) {
	seen := errors.New("a tool call")
	if err := watched(t.Context(), "echo event; sleep 999", func([]byte) error { return seen }); !errors.Is(err, seen) {
		t.Errorf("got %v", err)
	}
}

func TestCancelOutranksTheErrorThatItCauses(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	err := watched(ctx, "echo event; sleep 999", func([]byte) error {
		cancel()
		return errors.New("connection lost")
	})
	if err == nil || !strings.Contains(err.Error(), "(interrupted)") {
		t.Errorf("got %v", err)
	}
}

func TestEndlessEventIsRefused(t *testing.T) {
	err := watched(t.Context(), "cat /dev/zero", func([]byte) error { return nil })
	if err == nil || !strings.Contains(err.Error(), "(adapter_output_too_large)") {
		t.Errorf("got %v", err)
	}
}
