//go:build unix

package release_test

import (
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/internal/testkit/gittest"
)

var image = "ghcr.io/any-owner/any.name@sha256:" + strings.Repeat("0a", 32)

// project returns a repository with our action.yml, and its remote.
func project(t *testing.T) (local, remote *gittest.Repo) {
	local, remote = gittest.New(t), gittest.New(t)
	remote.Commit(gittest.Files{"action.yml": read(t, inCheckout(t, "action.yml"))})
	local.Git("remote", "add", "origin", remote.Dir)
	local.Git("pull", "origin", "main")
	return local, remote
}

func TestReleasedActionPullsItsImage(t *testing.T) {
	local, remote := project(t)
	source := remote.Git("show", "main:action.yml")
	want := strings.Replace(source, "\n  image: Dockerfile\n", "\n  image: docker://"+image+"\n", 1)
	for _, step := range []struct{ tag, v0 string }{
		{"v0.9.0", "v0.9.0"}, {"v0.10.0-rc.1", "v0.9.0"}, {"v0.10.0", "v0.10.0"},
		{"v0.9.1", "v0.10.0"}, {"v1.0.0", "v0.10.0"},
	} {
		remote.Git("tag", step.tag)
		local.Git("fetch", "--tags", "origin")
		// The second attempt is a job that is run again.
		for range 2 {
			local.Switch("main")
			succeed(t, local.Dir, local.Env, inCheckout(t, ".github/scripts/release-action"), step.tag, image)
		}
		if got := remote.Git("show", step.tag+":action.yml"); got != want || got == source {
			t.Errorf("%s has this action.yml:\n%s", step.tag, got)
		}
		if remote.Git("rev-parse", "v0") != remote.Git("rev-parse", step.v0) {
			t.Errorf("after %s, v0 is not at %s", step.tag, step.v0)
		}
		if remote.Git("rev-parse", step.tag+"^") != remote.Git("rev-parse", "main") ||
			local.Git("show", "main:action.yml") != source {
			t.Errorf("%s is not one commit beside an untouched main", step.tag)
		}
	}
}

func TestABadReleasePushesNothing(t *testing.T) {
	local, remote := project(t)
	refused := func(tag, image, want string) {
		t.Helper()
		out, err := run(local.Dir, local.Env, inCheckout(t, ".github/scripts/release-action"), tag, image)
		if err == nil || !strings.Contains(out, want) || remote.Git("tag") != "" {
			t.Errorf("%s %s: got %v and %q, want a refusal that says %q", tag, image, err, out, want)
		}
	}
	refused("main", image, "not a tag")
	refused("v0.1.0", "ghcr.io/owner/name@null", "with a digest")
	refused("v0.1.0", strings.Replace(image, "any", "Any", 1), "lower-case")
	local.Commit(gittest.Files{"action.yml": "runs:\n  image: docker://" + image + "\n"})
	refused("v0.1.0", image, "does not say image: Dockerfile")
}
