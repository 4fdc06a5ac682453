// Package version says which release this binary is.
package version

import (
	"runtime/debug"
	"strings"
)

// Version is set by the linker in a release build.
var Version string

// Repository is the OWNER/NAME that a release is published under. The linker sets it too.
var Repository = "OWNER/ruletrial"

// String returns the release, else the module version that Go recorded, else "dev".
func String() string {
	v := Version
	if info, ok := debug.ReadBuildInfo(); v == "" && ok {
		v = info.Main.Version
	}
	if v == "" || v == "(devel)" {
		return "dev"
	}
	return strings.TrimPrefix(v, "v")
}
