//go:build linux

package speed

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/ruletrial/ruletrial/internal/testkit/gittest"
)

// A layout is a transcript's start, a turn of it and its end. In a turn # is its number, and @ a command's output.
type layout struct{ name, start, turn, end string }

const (
	correction = `"No, use pnpm for #."`
	codexStart = `{"type":"session_meta","payload":{"cwd":"/home/ann/shop"}}` + "\n"
	codexEvent = `{"type":"event_msg","payload":{"type":"item_completed","item":`
	codexTurn  = codexEvent + `{"type":"UserMessage","content":[{"text":` + correction + "}]}}}\n" +
		codexEvent + `{"type":"CommandExecution","id":"c#","command":["cat","a"],"aggregated_output":"@"}}}` + "\n"
	geminiUser  = `{"id":"u#","type":"user","content":` + correction + `}`
	geminiAgent = `{"id":"a#","type":"gemini","toolCalls":[{"id":"c#","name":"run_shell_command",` +
		`"args":{"command":"cat a"},"result":[{"functionResponse":{"response":{"output":"@"}}}]}]}`
)

var layouts = []layout{
	{"claude.jsonl", "", `{"type":"user","uuid":"u#","cwd":"/home/ann/shop","message":{"content":` + correction + `}}
{"type":"assistant","uuid":"a#","message":{"content":[{"type":"tool_use","id":"c#","name":"Bash","input":{}}]}}
{"type":"user","uuid":"r#","message":{"content":[{"type":"tool_result","tool_use_id":"c#","content":"@"}]}}
`, ""},
	{"codex.jsonl", codexStart, codexTurn, ""},
	{"codex.jsonl.zst", codexStart, codexTurn, ""},
	// The two documents have no line end at all.
	{"opencode.json", `{"info":{"id":"ses_1","location":{"directory":"/home/ann/shop"}},"messages":[`,
		`{"type":"user","text":` + correction + `},{"type":"assistant","content":[{"type":"tool","id":"c#",` +
			`"name":"shell","state":{"input":{"command":"cat a"},"content":[{"text":"@"}]}}]},`, "{}]}"},
	{"gemini.jsonl", `{"sessionId":"s","projectHash":"0"}` + "\n", geminiUser + "\n" + geminiAgent + "\n", ""},
	{"gemini.json", `{"sessionId":"s","projectHash":"0","messages":[`, geminiUser + "," + geminiAgent + ",", "{}]}"},
}

// write saves 200 MB of turns, each a correction, whose outputs have so many lines of source code.
func (l layout) write(b *testing.B, path string, lines int) {
	f, err := os.Create(path)
	if err != nil {
		b.Fatal(err)
	}
	defer f.Close()
	var file io.Writer = f
	if strings.HasSuffix(path, ".zst") {
		z, _ := zstd.NewWriter(f)
		defer z.Close()
		file = z
	}
	const line = `\tconst reply: Reply = await client.get(\"/users\", { token: key }); // retry\n`
	out := bufio.NewWriter(file)
	size, _ := out.WriteString(l.start)
	for n := 0; ; n++ {
		if size >= 200e6 {
			lines = 0
		}
		before, after, _ := strings.Cut(strings.ReplaceAll(l.turn, "#", fmt.Sprint(n)), "@")
		_, _ = out.WriteString(before)
		for range lines {
			_, _ = out.WriteString(line)
		}
		if _, _ = out.WriteString(after); size >= 200e6 {
			break
		}
		size += len(before) + lines*len(line) + len(after)
	}
	if _, _ = out.WriteString(l.end); out.Flush() != nil {
		b.Fatal(out.Flush())
	}
}

func BenchmarkLargeTranscripts(b *testing.B) {
	repo := gittest.New(b)
	repo.Commit(gittest.Files{"AGENTS.md": instructions("old")})
	for _, l := range layouts {
		path := filepath.Join(b.TempDir(), l.name)
		for _, shape := range []struct {
			name  string
			lines int
		}{{"outputs of 1 KB", 13}, {"outputs of 16 KB", 200}, {"one output", 2_600_000}} {
			l.write(b, path, shape.lines)
			// A draft that finds no correction fails.
			got := measure(b, repo.Dir, repo.Env, "ruletrial", "draft", "--from", path, "--dry-run")
			show(b, got.megabytes < 100, "200 MB of %s, %s: %v (in under 100 MB)", l.name, shape.name, got)
		}
		if err := os.Remove(path); err != nil {
			b.Fatal(err)
		}
	}
}
