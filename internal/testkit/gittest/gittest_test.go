package gittest

import "testing"

func TestCommitRecordsEveryKindOfContent(t *testing.T) {
	r := New(t)
	r.Commit(Files{"gone.md": "x", "skills/a/SKILL.md": "a"})
	r.Commit(Files{"gone.md": Deleted, "skills": Link("docs"), "docs/a b.md": "text", "run.sh": Executable("true")})

	got := r.Git("ls-tree", "-r", "--format=%(objectmode) %(path)", "HEAD")
	if want := "100644 docs/a b.md\n100755 run.sh\n120000 skills"; got != want {
		t.Errorf("tree:\n%s\nwant:\n%s", got, want)
	}
}
