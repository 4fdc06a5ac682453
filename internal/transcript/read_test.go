package transcript_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/secret"
	"github.com/ruletrial/ruletrial/internal/transcript"
)

// shop is the repository of the samples.
const shop = "/home/ann/shop"

// samples hold one conversation in every format, with all that a CLI says in the user's name.
var samples = map[string]transcript.CLI{
	"claude.jsonl": transcript.ClaudeCode,
	"codex.jsonl":  transcript.Codex, "codex-older.jsonl": transcript.Codex,
	"opencode.json": transcript.OpenCode, "opencode-older.json": transcript.OpenCode,
	"gemini.jsonl": transcript.GeminiCLI, "gemini-older.json": transcript.GeminiCLI,
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func sample(t testing.TB, name string) string {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	must(t, err)
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

// folder returns a new folder with some files.
func folder(t testing.TB, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

func file(t testing.TB, text string) string {
	return filepath.Join(folder(t, map[string]string{"s.jsonl": text}), "s.jsonl")
}

func options() transcript.Options {
	return transcript.Options{Root: shop, Secrets: secret.NewRemover(nil)}
}

func read(t testing.TB, path string) transcript.Reading {
	t.Helper()
	r, err := transcript.Read(t.Context(), path, options())
	must(t, err)
	return r
}

func quote(v any) string {
	data, _ := json.Marshal(v)
	return string(data)
}

func compressed(t testing.TB, text string) string {
	var out strings.Builder
	z, err := zstd.NewWriter(&out, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest))
	must(t, err)
	for line := range strings.Lines(text) {
		_, _ = z.Write([]byte(line))
		must(t, z.Flush())
	}
	must(t, z.Close())
	return out.String()
}

// wantSample fails unless a reading is that of the samples' conversation.
func wantSample(t *testing.T, got transcript.Reading, cli transcript.CLI) {
	t.Helper()
	type (
		turns   = []transcript.Turn
		actions = []transcript.Action
	)
	first := transcript.Turn{Request: "Add left-pad.", Answer: "Added to package.json."}
	second := transcript.Turn{Request: "No, use pnpm.", Answer: "Switched."}
	want := []transcript.Excerpt{{
		Earlier: turns{first, second}, Correction: "Those files are mine.", Manner: transcript.Refused,
		Turn: transcript.Turn{Request: "Clean up.",
			Actions: actions{{Kind: transcript.Shell, Command: "rm -r web", Refused: true}}},
	}, {
		Earlier: turns{second, {Request: "Clean up."}}, Correction: "The docs first.", Manner: transcript.Interrupted,
		Turn: transcript.Turn{Request: "Those files are mine.",
			Actions: actions{{Kind: transcript.Shell, Command: "ls", Output: "a.txt"}}},
	}, {
		Correction: "No, use pnpm.", Manner: transcript.Replied,
		Turn: transcript.Turn{Request: first.Request, Answer: first.Answer, Actions: actions{
			{Kind: transcript.Shell, Command: "npm install left-pad", Output: "locked", ExitCode: 3},
			{Kind: transcript.EditFile, Path: "a.txt", Input: "-one\n+uno\n"},
			{Kind: transcript.WriteFile, Path: "web/n.txt", Input: "new\n"},
		}},
	}}
	for i := range got.Excerpts {
		e := &got.Excerpts[i]
		if e.CLI != cli || e.Line == 0 || !e.Time.Equal(time.Date(2026, 3, 1, 10, 0, 0, 0, time.UTC)) {
			t.Errorf("got %s, line %d, at %v", e.CLI, e.Line, e.Time)
		}
		e.CLI, e.File, e.Line, e.Time = "", "", 0, time.Time{}
		for j := range e.Turn.Actions {
			e.Turn.Actions[j].Tool = ""
		}
	}
	if !reflect.DeepEqual(got.Excerpts, want) || got.Counts.FollowUps != 5 || got.Counts.Corrections != 3 {
		t.Errorf("got %+v and\n%s\nwant\n%s", got.Counts, quote(got.Excerpts), quote(want))
	}
}

func TestEveryFormatGivesTheSameCorrections(t *testing.T) {
	for name, cli := range samples {
		t.Run(name, func(t *testing.T) {
			got := read(t, filepath.Join("testdata", name))
			if got.Counts.Conversations != 1 || got.Counts.BrokenLines != 0 {
				t.Errorf("got %+v", got.Counts)
			}
			lines := strings.Split(sample(t, name), "\n")
			for _, e := range got.Excerpts {
				// In a document, that is where the message starts.
				if at := lines[e.Line-1]; e.File != name || !strings.Contains(at, e.Correction) && at != "  {" {
					t.Errorf("%q is not at %s:%d", e.Correction, e.File, e.Line)
				}
			}
			wantSample(t, got, cli)
		})
	}
}

func TestATranscriptIsReadHoweverItWasSaved(t *testing.T) {
	forms := map[string]func(string) string{
		"BOM and CRLF": func(s string) string { return "\uFEFF" + strings.ReplaceAll(s, "\n", "\r\n") },
		"UTF-16": func(s string) string {
			s, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
			return s
		},
		"blank lines":   func(s string) string { return "\n" + strings.ReplaceAll(s, "\n", "\n\n") },
		"one line":      func(s string) string { return strings.ReplaceAll(s, "\n", "") },
		"after a title": func(s string) string { return "Exporting session: ses_1\n" + s },
		"torn":          func(s string) string { return s + `{"type":"user","message":{"content":"No, nev` },
		"unknown lines": func(s string) string { return s + `{"type":7,"payload":[],"message":"x","info":1}` + "\n" },
		"twice":         func(s string) string { return s + s },
		"zstd":          func(s string) string { return compressed(t, s) },
		"zstd, torn": func(s string) string {
			s = compressed(t, s+`{"type":"unknown"}`)
			return s[:len(s)-12]
		},
	}
	for form, save := range forms {
		for name, cli := range samples {
			t.Run(form+"/"+name, func(t *testing.T) { wantSample(t, read(t, file(t, save(sample(t, name)))), cli) })
		}
	}
}

func TestATranscriptNeedsOnlyItsWords(t *testing.T) {
	const item = `{"type":"event_msg","payload":{"type":"item_completed",` +
		`"item":{"type":"UserMessage","content":[{"text":%q}]}}}`
	for cli, text := range map[transcript.CLI]string{
		transcript.ClaudeCode: `{"type":"user","message":{"content":%q}}
			{"type":"assistant","message":{"content":[{"type":"text","text":%q}]}}
			{"type":"user","message":{"content":%q}}`,
		transcript.Codex: item + `{"type":"event_msg","payload":{"type":"task_complete","last_agent_message":%q}}` + item,
		transcript.OpenCode: `{"info":{},"messages":[{"type":"user","text":%q},
			{"type":"assistant","content":[{"type":"text","text":%q}]},{"type":"user","text":%q}]}`,
		transcript.GeminiCLI: `{"id":"1","type":"user","content":[{"text":%q}]}
			{"id":"2","type":"gemini","content":%q}
			{"id":"3","type":"user","content":[{"text":%q}]}`,
	} {
		text = fmt.Sprintf(strings.ReplaceAll(text, "\n", ""), "Add left-pad.", "Added.", "No, pnpm.")
		got := read(t, file(t, text)).Excerpts
		if len(got) != 1 || got[0].CLI != cli || got[0].Turn.Request != "Add left-pad." || got[0].Turn.Answer != "Added." {
			t.Errorf("%s: got %+v", cli, got)
		}
	}
}

func TestMessagesMayComeBeforeWhatNamesTheirFormat(t *testing.T) {
	var document map[string]json.RawMessage
	must(t, json.Unmarshal([]byte(sample(t, "gemini-older.json")), &document))
	wantSample(t, read(t, filepath.Dir(file(t, quote(document)))), transcript.GeminiCLI)
}

func TestAFolderGivesOnlyThisRepositorysConversations(t *testing.T) {
	files := map[string]string{"notes.md": "No.", "settings.json": `{"theme":"dark"}`, "empty.jsonl": ""}
	for name := range samples {
		text := sample(t, name)
		files["ours/"+name], files["forks/"+name+".zst"] = text, compressed(t, text)
		files["theirs/"+name] = strings.NewReplacer(shop, shop+"-two", `"projectHash":"`, `"projectHash":"0`,
			`"projectHash": "`, `"projectHash": "0`, "pnpm", "yarn").Replace(text)
	}
	for name, edit := range map[string][2]string{
		"claude.jsonl":  {`"isSidechain":false`, `"isSidechain":true`},
		"codex.jsonl":   {`"source":"cli"`, `"source":{"subagent":"review"}`},
		"opencode.json": {`"id": "ses_1"`, `"id": "ses_2", "parentID": "ses_1"`},
		"gemini.jsonl":  {`"kind":"main"`, `"kind":"subagent"`},
	} {
		files["agents/"+name] = strings.NewReplacer(edit[0], edit[1], "pnpm", "bun").Replace(sample(t, name))
	}
	got := read(t, folder(t, files))
	want := transcript.Counts{Conversations: 14, Elsewhere: 7, Subagents: 4, Skipped: 3, FollowUps: 5, Corrections: 3}
	if got.Counts != want || got.Excerpts[0].File != "forks/claude.jsonl.zst" {
		t.Errorf("got %+v from %s, want %+v", got.Counts, got.Excerpts[0].File, want)
	}
	wantSample(t, got, transcript.ClaudeCode)
}

func TestWhichFoldersAreTheRepository(t *testing.T) {
	root := folder(t, map[string]string{"web/a": "", "vendor/other/.git/HEAD": "", "trees/fix/.git": ""})
	beside := t.TempDir()
	for dir, ours := range map[string]bool{
		root: true, root + "/web": true, root + "/gone/since": true, root + "/trees/fix/web": true, beside: true,
		root + "/vendor/other/src": false, root + "2": false, filepath.Dir(root): false, root + "/../x": false,
	} {
		opts := options()
		opts.Root, opts.WorkTrees = root, []string{beside, filepath.Join(root, "trees", "fix")}
		text := strings.ReplaceAll(sample(t, "claude.jsonl"), shop, filepath.ToSlash(dir))
		_, err := transcript.Read(t.Context(), filepath.Dir(file(t, text)), opts)
		if (err == nil) != ours {
			t.Errorf("%s: got %v", dir, err)
		}
	}
}

func TestASessionThatMovesToAnotherRepositoryIsLeftThere(t *testing.T) {
	moved := strings.Replace(sample(t, "codex.jsonl"), `"last_agent_message":"Switched."}}`,
		`"a":1}}`+"\n"+`{"type":"turn_context","payload":{"cwd":"/srv/other"}}`, 1)
	if got := corrections(read(t, filepath.Dir(file(t, moved)))); len(got) != 1 || got[0] != "No, use pnpm." {
		t.Errorf("got %q", got)
	}
}

func TestANamedFileIsReadWhereverItWasWritten(t *testing.T) {
	for _, dir := range []string{"/Users/bo/src/shop", `C:\\Users\\Bo Li\\shop`} {
		text := strings.ReplaceAll(sample(t, "claude.jsonl"), shop, dir)
		wantSample(t, read(t, file(t, text)), transcript.ClaudeCode)
	}
}

func TestWhatIsNoTranscriptIsNamed(t *testing.T) {
	const formats = "Claude Code (~/.claude/projects), Codex"
	dir := folder(t, map[string]string{
		"notes.md": "# No\n", "empty.jsonl": "", "package.json": `{"name":"shop","messages":[{"role":"user"}]}`,
		"logo.png": "\x89PNG\r\n\x1a\n\x00\x00", "data/opencode.db": "SQLite format 3\x00",
		"bad.zst":        "\x28\xb5\x2f\xfd\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff",
		"wide.zst":       "\x28\xb5\x2f\xfd\x00\x88\x09\x00\x00{",
		"theirs/s.jsonl": strings.ReplaceAll(sample(t, "codex.jsonl"), shop, "/srv/other"),
		"agent/s.jsonl":  strings.Replace(sample(t, "gemini.jsonl"), `"main"`, `"subagent"`, 1),
	})
	for name, want := range map[string][2]string{
		"notes.md": {"is no transcript", formats}, "empty.jsonl": {"is no transcript", formats},
		"package.json": {"is no transcript", formats}, "logo.png": {"is no transcript", formats},
		"missing": {": ", formats}, "bad.zst": {"is damaged"}, "wide.zst": {"too much memory", "zstd -d"},
		"data/opencode.db": {"is a database", "opencode session export"},
		"data":             {"holds no transcript", "opencode session export"},
		"theirs":           {"no conversation in this repository, and 1 that took place elsewhere", "name a file"},
		"agent/s.jsonl":    {"between agents", "the session that started it"},
	} {
		path := filepath.Join(dir, name)
		_, err := transcript.Read(t.Context(), path, options())
		if err == nil || !strings.HasPrefix(err.Error(), path) || !strings.Contains(err.Error(), want[0]) ||
			!strings.Contains(diag.HintOf(err), want[1]) {
			t.Errorf("%s: got %v, with the hint %q", name, err, diag.HintOf(err))
		}
	}
}
