package workspace_test

import (
	"fmt"
	"regexp"
	"runtime"
	"runtime/metrics"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/ruletrial/ruletrial/internal/testkit/repotest"
	"github.com/ruletrial/ruletrial/internal/workspace"
	"github.com/ruletrial/ruletrial/internal/workspace/limit"
)

// mebibyte leaves that much in $x.
const mebibyte = `x=0123456789abcdef; for i in {1..16}; do x=$x$x; done; `

func numbered(format string, n int) string {
	var all strings.Builder
	for i := range n {
		fmt.Fprintf(&all, format, i)
	}
	return all.String()
}

// watch runs step again and again until the function that it returns is called.
func watch(step func()) (stop func()) {
	var group sync.WaitGroup
	done := make(chan struct{})
	group.Go(func() {
		for {
			step()
			select {
			case <-done:
				return
			case <-time.After(2 * time.Millisecond):
			}
		}
	})
	return func() { close(done); group.Wait() }
}

func TestRunawaysEndWithinTheirLimits(t *testing.T) {
	const memoryCap = 4 * limit.MemoryBytes
	const costly = "too much time or memory"
	base := workspace.NewBase(new(repotest.Source).Tree(project()), nil)
	lengthen := "-e 's/.*/" + strings.Repeat("&", 300) + "/' "
	var peak uint64
	stop := watch(func() {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		peak = max(peak, live[0].Value.Uint64())
	})
	defer func() {
		if stop(); peak > memoryCap {
			t.Errorf("%d MiB were in use", peak>>20)
		}
	}()
	defer watch(func() {
		result, err := workspace.New(base, workspace.Setup{}).Call(t.Context(), "shell", `{"command": "ls docs | wc -l"}`)
		if result.Output != "2\n" || err != nil {
			t.Errorf("another trial got %+v, %v", result, err)
		}
	})()
	for name, row := range map[string][2]string{
		"endless loop":            {`while :; do :; done`, "more than 2000 commands"},
		"loop with no command":    {`for ((;;)); do x=1; done`, "more than 100000 steps"},
		"brace bomb":              {`echo ` + strings.Repeat("a", 500) + `{1..100000000}`, "[exit code 1]"},
		"doubling string":         {`x=a; while :; do x=$x$x; done`, "[exit code 1]"},
		"many large variables":    {mebibyte + `for i in {1..900}; do declare v$i=$x$x$i; done`, costly},
		"in one statement":        {mebibyte + numbered("v%d=$x$x. ", 900), costly},
		"in one array":            {mebibyte + "a=(" + strings.Repeat(`"$x$x." `, 900) + ")", costly},
		"in one test":             {mebibyte + "[[ " + strings.Repeat(`$x$x. && `, 900) + "a ]]", costly},
		"large arguments":         {mebibyte + `while :; do echo "$x" >/dev/null; done`, "came to more than 4 MiB"},
		"endless output":          {mebibyte + `echo "$x" > f; while :; do cat f; done`, "printed more than 16 MiB"},
		"into a pipe":             {mebibyte + `echo "$x" > f; while :; do cat f; done | head -1`, "printed more than"},
		"into a file":             {`echo a > f; while :; do cat f >> f; done`, "writes at most"},
		"doubling folder":         {`set -e; while :; do cp -r src c; mv c src/$((i++)); done`, "writes at most"},
		"growing line":            {`echo a | sed ` + strings.Repeat(lengthen, 4), "too large"},
		"background jobs":         {`while :; do sleep 9 & done`, "more than 2000 commands"},
		"fork bomb":               {`f() { f | f & }; f`, "more than 2000 commands"},
		"recursion":               {`f() { f; }; f`, "nesting"},
		"through sh":              {`export s='sh -c "$s"'; sh -c "$s"`, "nested more than 32"},
		"through source":          {`echo '. ./s' > s; . ./s`, "nested more than 32"},
		"deep syntax":             {strings.Repeat("( ", 100_000), "[exit code 2]"},
		"pipeline in a subscript": {`a=(1); unset 'a[$(f() { f; }; f | f &)]'`, "not supported"},
	} {
		runtime.GC()
		w := workspace.New(base, workspace.Setup{})
		result := sh(t, w, row[0])
		if tail := result.Output[max(len(result.Output)-300, 0):]; !result.Failed || !strings.Contains(tail, row[1]) ||
			len(result.Output) > limit.OutputBytes {
			t.Errorf("%s: %d bytes, ending in %q", name, len(result.Output), tail)
		}
		if got := sh(t, w, `head -1 README.md`).Output; got != "# Demo\n" {
			t.Errorf("%s: the next call gives %q", name, got)
		}
	}
}

var ownerTest = regexp.MustCompile(`-[OGN]`)

func FuzzShell(f *testing.F) {
	for _, seed := range []string{
		`cat README.md | grep -n -C1 -E 'a|b' > f; git diff --stat; git status -s`,
		`sed -i -e '1,/x/s/\(a\)/\1&/2g' -e '$a x' words.txt; tail -n +2 words.txt | sort -rn | uniq -c`,
		`find . \( -name '*.go' -o -type l \) -exec wc -l {} + | xargs -I{} echo {} | cut -d' ' -f1-`,
		`for f in src/*; do cp -r "$f" /tmp && mv $f x; done; ls -laR / & wait $!; rm -rf docs`,
		"eval 'cat <<E | tr a-c X\n$((1+2)) ${HOME:1:2}\nE'; . <(echo 'f() { [[ -O a ]]; }'); trap f EXIT",
		`env A=1 timeout 5 bash -ec 'command -v rg; rg -tgo -g "!x" -w main'; head -c3 docs/link.md`,
	} {
		f.Add(seed)
	}
	files := project()
	files[".ruletrial.yml"] = "5f0c1e9a77"
	base := workspace.NewBase(new(repotest.Source).Tree(files), isSuite)
	f.Fuzz(func(t *testing.T, script string) {
		w := workspace.New(base, workspace.Setup{})
		result := sh(t, w, script)
		if !utf8.ValidString(result.Output) || result.Output == "" || len(result.Output) > limit.OutputBytes ||
			strings.Contains(result.Output, files[".ruletrial.yml"]) {
			t.Errorf("result: %+v", result)
		}
		// Only a test of a file's owner or time that looks like a comparison is known to panic.
		if strings.Contains(result.Output, "[stopped: the shell cannot run") && !ownerTest.MatchString(script) {
			t.Errorf("a panic was recovered: %+v", result)
		}
		changes(t, w)
		if again := sh(t, workspace.New(base, workspace.Setup{}), script); again != result {
			t.Errorf("results differ:\n%+v\n%+v", result, again)
		}
	})
}
