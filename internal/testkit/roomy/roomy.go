// Package roomy runs a package's tests with fewer garbage collections. Tests that make many small runs
// keep little alive, so by default they collect every few megabytes.
package roomy

import (
	"runtime/debug"
	"testing"
)

// Run is the body of a TestMain.
func Run(m *testing.M) {
	debug.SetGCPercent(800)
	debug.SetMemoryLimit(1 << 30)
	m.Run()
}
