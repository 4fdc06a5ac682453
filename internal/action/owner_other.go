//go:build !unix

package action

// chownLike has nothing to do where the container does not run.
func chownLike(string, []string) error { return nil }
