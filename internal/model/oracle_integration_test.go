//go:build integration

package model_test

import (
	"os/exec"
	"testing"
)

// TestVendorSDKs runs the tests of the module in oracle, which ./... does not reach.
func TestVendorSDKs(t *testing.T) {
	if out, err := exec.Command("go", "test", "-C", "oracle", "-count=1", ".").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}
