package transcript_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/ruletrial/ruletrial/internal/transcript"
)

// madeUp returns the random part of a secret, which no scanner can then find in this file.
func madeUp(length int) string {
	const alphabet = "0123456789abcdefghijklmnopqrstuvwxyz"
	random, out := rand.New(rand.NewPCG(1, uint64(length))), []byte("7")
	for len(out) < length {
		out = append(out, alphabet[random.IntN(len(alphabet))])
	}
	return string(out)
}

// chat writes lines as Claude Code does.
type chat struct {
	strings.Builder
	n int
}

func (c *chat) line(kind, content string) *chat {
	c.n++
	fmt.Fprintf(c, `{"type":%q,"uuid":"%d","parentUuid":"%d","cwd":%q,"message":{"content":%s}}`+"\n",
		kind, c.n, c.n-1, shop, content)
	return c
}

func (c *chat) ask(words string) *chat { return c.line("user", quote(words)) }
func (c *chat) say(words string) *chat { return c.line("assistant", quote(words)) }

func (c *chat) run(command, output string) *chat {
	id := c.n
	c.line("assistant", fmt.Sprintf(`[{"type":"tool_use","id":"%d","name":"Bash","input":{"command":%s}}]`,
		id, quote(command)))
	return c.line("user", fmt.Sprintf(`[{"type":"tool_result","tool_use_id":"%d","content":%s}]`, id, quote(output)))
}

func (c *chat) read(t *testing.T) transcript.Reading { return read(t, file(t, c.String())) }

func corrections(r transcript.Reading) (said []string) {
	for _, e := range r.Excerpts {
		said = append(said, e.Correction)
	}
	return said
}

func TestTheFilterReadsManyLanguages(t *testing.T) {
	wanted := []string{
		"no", "not good", "Keep it.", "Don’t touch the lock file", "dont commit", "Use pnpm.",
		"That belongs in the service layer",
		"We have a helper for this", "Nein, nimm pnpm.", "Non, utilise pnpm", "Eso está mal, usa pnpm en vez de npm",
		"Нет, используй pnpm", "不对，用 pnpm", "npmではなくpnpmを使って", "npm 말고 pnpm", "Käytä aina pnpm:ää täällä",
		"Tumia pnpm badala yake", "χρησιμοποίησε pnpm", "Please switch that to pnpm.", "This project is on pnpm.",
		"Thanks! Could you put the tests beside the code?", "I would like tabs in this file.", "Next time lint first.",
	}
	others := []string{
		"Thanks!", "ok, go ahead", "No problem.", "Now add a test for it.", "What does this function return?", "commit",
		"Please add a test.", "Great, that works.", "Rename it to parse.",
		"谢谢", "Danke", "👍", "Next the log:\n```\nerror: no such file, never found\n```",
	}
	c := new(chat).ask("Start.")
	for _, said := range slices.Concat(others, wanted) {
		c.say("Done.").ask(said)
	}
	opts := options()
	opts.Most = len(wanted) + len(others)
	got, err := transcript.Read(t.Context(), file(t, c.String()), opts)
	must(t, err)
	said := slices.Sorted(slices.Values(corrections(got)))
	if slices.Sort(wanted); !slices.Equal(said, wanted) || got.Counts.FollowUps != len(wanted)+len(others) {
		t.Errorf("got %q, %+v", said, got.Counts)
	}
}

func TestAFollowUpWithNoSignIsTheLastResort(t *testing.T) {
	c := new(chat).ask("Start.")
	for _, said := range []string{"The tests go under spec.", "Thanks, that is it.", "OK, now the docs."} {
		c.say("Done.").ask(said)
	}
	if got := c.read(t); !slices.Equal(corrections(got), []string{"The tests go under spec."}) {
		t.Errorf("got %q", corrections(got))
	}
	got := c.say("Done.").ask("No.").read(t)
	if want := (transcript.Counts{Conversations: 1, FollowUps: 4, Corrections: 1}); got.Counts != want ||
		!slices.Equal(corrections(got), []string{"No."}) {
		t.Errorf("got %q, %+v", corrections(got), got.Counts)
	}
}

func TestATerminalsCodesAreNoPartOfWhatWasSaid(t *testing.T) {
	got := new(chat).ask("\x1b]0;title\aAdd \x1b]8;;file\x1b\\\x1b[1mit\x1b(B.").say("Done.").ask("No.").read(t)
	if request := got.Excerpts[0].Turn.Request; request != "Add it." {
		t.Errorf("got %q", request)
	}
}

func TestTheClearestAndNewestCorrectionsAreKept(t *testing.T) {
	stop := "[Request interrupted by user]"
	c := new(chat).ask("Start.").run("ls", "").ask(stop).ask("Not that folder.").run("ls", "").ask(stop).ask("continue")
	for i := range 30 {
		c.say("Done.").ask(fmt.Sprint("No, wrong ", i)).say("Done.").ask(fmt.Sprint("Use tabs ", i))
	}
	opts := options()
	opts.Most = 3
	got, err := transcript.Read(t.Context(), file(t, c.String()), opts)
	want := transcript.Counts{Conversations: 1, FollowUps: 62, Corrections: 61, Left: 58}
	if said := corrections(got); err != nil || got.Counts != want ||
		!slices.Equal(said, []string{"Not that folder.", "No, wrong 29", "No, wrong 28"}) {
		t.Errorf("got %q, %+v, %v", said, got.Counts, err)
	}
}

func TestGoingAheadKeepsTheRequest(t *testing.T) {
	c := new(chat).ask("Add left-pad.").say("Shall I?").ask("Yes, go ahead!").run("npm i", "").ask("No, pnpm.")
	if turn := c.read(t).Excerpts[0].Turn; turn.Request != "Add left-pad." || len(turn.Actions) != 1 {
		t.Errorf("got %+v", turn)
	}
}

func TestAnExcerptIsBounded(t *testing.T) {
	long := strings.Repeat("ぜんぶ words and more\n", 1000)
	c := new(chat).ask(long).say(long).ask("1" + long).say(long).ask("Start " + long + " end.")
	for i := range 30 {
		c.run(fmt.Sprint("step ", i), "head "+long+" tail")
	}
	e := c.say(long).ask("No. " + long).read(t).Excerpts[0]
	size := len(e.Turn.Request + e.Turn.Answer + e.Correction)
	for _, turn := range e.Earlier {
		size += len(turn.Request + turn.Answer)
	}
	for _, a := range e.Turn.Actions {
		size += len(a.Tool + a.Command + a.Output)
		if !strings.HasPrefix(a.Output, "head ") || !strings.HasSuffix(a.Output, " tail") || !utf8.ValidString(a.Output) {
			t.Errorf("got %q", a.Output)
		}
	}
	if actions := e.Turn.Actions; size > 22_400 || size < 19_000 || e.Turn.Omitted != 10 ||
		actions[0].Command != "step 0" || actions[19].Command != "step 29" || !strings.HasSuffix(e.Turn.Request, "end.") {
		t.Errorf("got %d bytes, %d omitted, from %q", size, e.Turn.Omitted, actions[0].Command)
	}
}

// Each cut is met by one of the secrets, and none of them can be told by a part.
func TestNoCutLeavesAPartOfASecret(t *testing.T) {
	for _, size := range []int{4_000, 14_000, 40_000} {
		var text strings.Builder
		for i := 0; text.Len() < size; i++ {
			fmt.Fprintf(&text, "Authorization: Bearer zq%s%dzq\n", madeUp(90+i%7), i)
		}
		all := text.String()
		got := quote(new(chat).ask(all).run(all, all).say(all).ask("No. " + all).read(t).Excerpts)
		if strings.Contains(got, "zq") || !strings.Contains(got, "Bearer [redacted]") {
			t.Errorf("%d bytes gave %s", size, got)
		}
	}
}

func TestASecretIsKnownByWhatAnotherTurnCalledIt(t *testing.T) {
	before, after, coloured := madeUp(10), madeUp(11), madeUp(12)
	c := new(chat).ask("Look.").run("cat .env", "DB_PASSWORD="+before+"\n\x1b[31mAPI_TOKEN\x1b[m="+coloured)
	for range 10 {
		c.ask("Next.").say("Done.")
	}
	c.ask("Log in.").run("login "+before+" "+after+" "+coloured, "").ask("No, never log in.").run("env", "SECRET="+after)
	if got := c.read(t).Excerpts[0].Turn.Actions[0].Command; got != "login [redacted] [redacted] [redacted]" {
		t.Errorf("got %q", got)
	}
}

func TestPathsAreSeenFromTheRepository(t *testing.T) {
	command := "cd " + shop + " && cat " + shop + "/a " + shop + "/b '" + shop + "/' " + shop + "ping/c " + shop + ".bak"
	got := new(chat).ask("Go.").run(command, "").ask("No.").read(t).Excerpts[0].Turn.Actions[0].Command
	if want := "cd . && cat a b './' ~/shopping/c ~/shop.bak"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// Each edit makes a sample say what a CLI writes at some other moment.
func TestWordsThatComeWithARefusalOrAfterGoingBack(t *testing.T) {
	const declined = `"type": "aborted",` + "\n" + `       "message": "The user declined this tool call"`
	rejected := func(message string) string { return `"type": "permission.rejected", "message": "` + message + `"` }
	for _, c := range []struct{ sample, old, new, request, correction string }{
		{"claude.jsonl", "tool use.", `tool use. To go on, the user said:\nuse trash`, "Clean up.", "use trash"},
		{"opencode.json", declined, rejected("use trash"), "Clean up.", "use trash"},
		{"opencode-older.json", "tool call.", "tool call with the following feedback: use trash", "Clean up.", "use trash"},
		{"gemini.jsonl", `"error":"[Operation Cancelled] Reason: User denied execution."`,
			`"output":"Plan rejected. User feedback: use trash\n\nThe plan is stored at: x"`, "Clean up.", "use trash"},
		{"gemini.jsonl", "The docs first.", `User steering update:\n<user_input>\nuse trash\n</user_input>\nGo on.`,
			"Those files are mine.", "use trash"},
		// A rule's block is nobody's correction.
		{"opencode.json", declined, rejected("Permission denied: shell"), "Clean up.", "Those files are mine."},
		{"codex.jsonl", "No, use pnpm.", `# Context\n## My request for Codex:\nNo, yarn.`, "Add left-pad.", "No, yarn."},
		// The turn before the last correction is taken back.
		{"codex-older.jsonl", `{"type":"user_message","message":"The docs first."}`,
			`{"type":"thread_rolled_back","num_turns":1}}` + "\n" + `{"payload":{"type":"user_message","message":"Wrong."}`,
			"Clean up.", "Wrong."},
		{"claude.jsonl", `"content":"Thanks!"}`, `"content":"Wrong."},"parentUuid":"u20"`, "No, use pnpm.", "Wrong."},
	} {
		text := sample(t, c.sample)
		got := read(t, file(t, strings.ReplaceAll(text, c.old, c.new))).Excerpts
		i := slices.IndexFunc(got, func(e transcript.Excerpt) bool {
			return e.Turn.Request == c.request &&
				e.Correction == c.correction
		})
		if !strings.Contains(text, c.old) || i < 0 || strings.Contains(quote(got), `"Correction":"Permission`) {
			t.Errorf("%s with %s: got %s", c.sample, c.new, quote(got))
		}
	}
}

func TestATornLineCostsOnlyItself(t *testing.T) {
	for name, cli := range samples {
		if lines := strings.SplitAfter(sample(t, name), "\n"); strings.HasSuffix(name, ".jsonl") {
			torn := []string{`{"type":"user","message":{"content":"No` + "\n", `{"a":[1,` + "\n", "noise\n", "{,}\n"}
			got := read(t, file(t, strings.Join(slices.Insert(lines, 15, torn...), "")))
			if wantSample(t, got, cli); got.Counts.BrokenLines != len(torn) {
				t.Errorf("%s: got %+v", name, got.Counts)
			}
		}
	}
}

func TestReadingStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, path := range []string{"testdata", "testdata/codex.jsonl"} {
		if _, err := transcript.Read(ctx, path, options()); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", path, err)
		}
	}
}
