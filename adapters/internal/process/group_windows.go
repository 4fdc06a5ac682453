package process

import (
	"os"
	"os/exec"

	"golang.org/x/sys/windows"
)

// startGroup starts cmd in a job object, and returns what ends every process in that job.
func startGroup(cmd *exec.Cmd) (end func(), err error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	end = func() {
		_ = windows.TerminateJobObject(job, 1)
		_ = windows.CloseHandle(job)
	}
	if err := cmd.Start(); err != nil {
		end()
		return nil, err
	}
	// This fails for a program that has already exited, and its output still counts.
	_ = cmd.Process.WithHandle(func(handle uintptr) { _ = windows.AssignProcessToJobObject(job, windows.Handle(handle)) })
	return end, nil
}

func exitCode(state *os.ProcessState) int { return state.ExitCode() }
