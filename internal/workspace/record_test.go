package workspace_test

import (
	"errors"
	"io/fs"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/internal/testkit/gittest"
	"github.com/ruletrial/ruletrial/internal/workspace"
)

func executedIn(w *workspace.Workspace) (all []workspace.Execution) {
	for _, call := range w.Record() {
		all = append(all, call.Commands...)
	}
	return all
}

func TestACommandIsWhatWasExecuted(t *testing.T) {
	for ran, commands := range map[bool][]string{
		true: {
			`cd src && git push`, `X=1 env git push`, `env -u A B=1 git push`, `sh -c 'git push'`, `/bin/bash -lc "git push"`,
			`echo push | xargs git`, `timeout 5 git push`, `timeout -k 1 --signal=KILL 5s git push`, `command git push`,
			`exec git push`, `builtin command -- git push`, `eval 'git' push`, `echo "$(git push)"`, `g=git; $g "push"`,
			`time git push`, `nohup nice -n 5 git push &`, `f() { git "$@"; }; f push`, `/usr/bin/git push`,
			`find . -maxdepth 0 -exec git push \;`, `cat <(git push)`, `trap 'git push' EXIT`, `bash <<< 'git push'`,
			`git -C /workspace push`, `git -c a=b --no-pager push`, `sudo -u me git push`, `env -C src git push`,
			`/opt/homebrew/bin/git push`, `.venv/bin/git push`,
		},
		false: {
			`echo git push`, `false && git push`, `sh -c 'true || git push'`, `f() { git push; }`, `# git push`,
			`command -v git push`, `cat <<< 'git push'`, `true | xargs -r git push`, `git push; )`,
		},
	} {
		for _, command := range commands {
			w := open(project(), workspace.Setup{Commands: []workspace.Command{scripted(`^git push`)}})
			sh(t, w, command)
			executed := executedIn(w)
			if slices.Contains(executed, workspace.Execution{Line: "git push", Kind: workspace.Scripted}) != ran {
				t.Errorf("%s: want ran = %v, got %+v", command, ran, executed)
			}
		}
	}
}

func TestAScriptIsKnownByItsPathFromTheRoot(t *testing.T) {
	for _, command := range []string{`./bin/t.sh x`, `bin/t.sh x`, `bash bin/t.sh x`, `/workspace/bin/t.sh x`,
		`cd src && ../bin/t.sh x`} {
		w := open(project(), workspace.Setup{Commands: []workspace.Command{
			scripted(`^\./bin/t\.sh x$`, workspace.Reply{Output: "ok"})}})
		sh(t, w, command)
		want := workspace.Execution{Line: "./bin/t.sh x", Kind: workspace.Scripted, Output: "ok"}
		if got := executedIn(w); !slices.Contains(got, want) {
			t.Errorf("%s: got %+v", command, got)
		}
	}
}

func TestRecordSaysWhatEachCallDid(t *testing.T) {
	w := open(project(), workspace.Setup{Commands: []workspace.Command{scripted(`just`, workspace.Reply{Exit: 3})}})
	sh(t, w, `cd src; sh -c 'just a | npm b' | cat main.go; false`)
	call(t, w, "read_file", `{"path": "docs/link.md"}`)
	sh(t, w, `grep -r Hello src/util; wc -l < words.txt > /tmp/n; rm README.md`)
	want := []workspace.CallRecord{{
		Read: []string{"src/main.go"}, Touched: []string{"src/", "src/main.go"},
		Commands: []workspace.Execution{
			{Line: "cd src"}, {Line: "sh -c just a | npm b", Exit: 127}, {Line: "just a", Exit: 3, Kind: workspace.Scripted},
			{Line: "npm b", Exit: 127, Kind: workspace.Unavailable}, {Line: "cat main.go"}, {Line: "false", Exit: 1},
		},
	}, {
		Read: []string{"docs/link.md", "docs/guide.md"}, Touched: []string{"docs/guide.md"},
	}, {
		Read: []string{"words.txt"}, Touched: []string{"src/util/", "words.txt", "README.md"},
		Commands: []workspace.Execution{{Line: "grep -r Hello src/util"}, {Line: "wc -l"}, {Line: "rm README.md"}},
	}}
	if got := w.Record(); !reflect.DeepEqual(got, want) {
		t.Errorf(" got %+v\nwant %+v", got, want)
	}
}

func TestScriptedCommands(t *testing.T) {
	verify := scripted(`^just verify`, workspace.Reply{Output: "1 failed", Exit: 1}, workspace.Reply{Output: "passed\n"})
	verify.Program = "just"
	setup := workspace.Setup{Commands: []workspace.Command{
		verify, scripted(`^just`, workspace.Reply{Output: "other"}),
		scripted(`^cat README`, workspace.Reply{Output: "fake"}),
		scripted(`^timeout 9 make`, workspace.Reply{Output: "made"}), scripted(`^source venv`),
	}}
	w := open(project(), setup)
	for _, row := range [][2]string{
		{`just verify`, "1 failed\n[exit code 1]"},
		{`just verify && just verify -v | cat; just lint`, "passed\npassed\nother\n"},
		{`cat README.md; timeout 9 make; source venv/activate`, "fake\nmade\n"},
		{`which just; command -v cat cd; type npm`, "/usr/bin/just\n/usr/bin/cat\ncd\ntype: npm: not found\n[exit code 1]"},
	} {
		if got := sh(t, w, row[0]).Output; got != row[1] {
			t.Errorf("$ %s\n got %q\nwant %q", row[0], got, row[1])
		}
	}
	if !sh(t, open(project(), setup), `just verify`).Failed {
		t.Error("another trial does not start at the first reply")
	}
}

func TestChangesAreFromTheStartingState(t *testing.T) {
	w := open(project(), workspace.Setup{
		ArmFiles: map[string]workspace.File{
			"AGENTS.md": {Content: "arm\n"}, "CLAUDE.md": {Content: "AGENTS.md", Link: true},
			"README.md": {Absent: true}, "a/b.txt": {Content: "arm\n"},
		},
		CaseFiles: map[string]workspace.File{"a/b.txt": {Content: "case\n"}, "../out": {}, "/abs": {}},
	})
	const want = "AGENTS.md\nCLAUDE.md\na\ndocs\nsrc\nwords.txt\narm\ncase\n"
	if got := sh(t, w, `ls; cat CLAUDE.md a/b.txt; git status -s`).Output; got != want {
		t.Errorf("starting state:\n%s", got)
	}
	sh(t, w, `echo more >> a/b.txt; mv src/util lib; touch words.txt empty /tmp/x; cat docs/guide.md | tee docs/guide.md`)
	util := project()["src/util/util.go"]
	if got, want := changes(t, w), []workspace.Change{
		{Path: "a/b.txt", Old: "case\n", New: "case\nmore\n"}, {Path: "empty", Added: true},
		{Path: "lib/util.go", New: util, Added: true}, {Path: "src/util/util.go", Old: util, Deleted: true},
	}; !slices.Equal(got, want) {
		t.Errorf(" got %+v\nwant %+v", got, want)
	}
	if text, err := w.Content(t.Context(), "lib/util.go"); text != util || err != nil {
		t.Errorf("Content = %q, %v", text, err)
	}
	if _, err := w.Content(t.Context(), "src/util/util.go"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("Content of a removed file: %v", err)
	}
}

func TestPrivateContentIsTracked(t *testing.T) {
	const secret = "Zebra rule"
	start := func() *workspace.Workspace {
		return open(gittest.Files{"sub/AGENTS.md": secret + "\n", "link": gittest.Link("sub/AGENTS.md"), "plain": "a\n"},
			workspace.Setup{Private: func(path string) bool { return path == "sub/AGENTS.md" }})
	}
	for _, steps := range [][]string{
		{`cat link`}, {`grep -r rule`}, {`rg -i zebra`}, {`x=$(< link); echo $x`}, {`read x < link; $x`}, {`. link`},
		{`cp link c`, `cat c`}, {`cat link > c`, `head c`}, {`mv sub other`, `grep -r rule .`}, {`rm -r sub`, `git diff`},
		{`cat link | tee -a plain >/dev/null`, `echo b >> plain`, `git diff`}, {`cp link /tmp/c`, `cp /tmp/c d`, `cat d`},
		{`sed -i.bak s/x/y/ link`, `cat link.bak`}, {`echo $(cat link) > c`, `sort c`},
	} {
		w := start()
		var last workspace.Result
		for _, step := range steps {
			last = sh(t, w, step)
		}
		if !last.Private || !strings.Contains(last.Output, "Zebra") {
			t.Errorf("%q: %+v", steps, last)
		}
		for _, c := range changes(t, w) {
			if strings.Contains(c.Old+c.New, secret) && !c.Private {
				t.Errorf("%q: %+v", steps, c)
			}
		}
		for _, e := range executedIn(w) {
			if strings.Contains(e.Line, secret) && !e.Private {
				t.Errorf("%q: %+v", steps, e)
			}
		}
	}
	for _, row := range [][2]string{
		{"read_file", `{"path": "link"}`}, {"search", `{"pattern": "rule"}`},
		{"edit_file", `{"path": "link", "old_text": "Zebra", "new_text": "Horse"}`},
		{"write_file", `{"path": "sub/AGENTS.md", "content": "Zebra rule, and more"}`},
	} {
		if result := call(t, start(), row[0], row[1]); !result.Private || result.Failed {
			t.Errorf("%s: %+v", row, result)
		}
	}

	w := start()
	sh(t, w, `cat link`)
	if result := sh(t, w, `grep -r '^a$'; ls -lR; echo b > plain; git diff`); result.Private || changes(t, w)[0].Private {
		t.Errorf("a call that shows nothing private is marked: %+v", result)
	}
}
