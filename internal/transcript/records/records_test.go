package records_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/ruletrial/ruletrial/internal/transcript/records"
)

func scan(t *testing.T, text string) (all []string) {
	err := records.Scan(iotest.HalfReader(strings.NewReader(text)), func(r records.Record) bool {
		all = append(all, fmt.Sprintf("%d %s", r.Line, r.JSON))
		return true
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func TestLinesAndDocumentsBecomeRecords(t *testing.T) {
	for text, want := range map[string][]string{
		"{\"a\":\"}\\\"\"}\r\n\nnoise\n{\"b\":\n{}": {`1 {"a":"}\""}`, "3 ", "4 ", "5 {}"},
		"{\"torn\":1,\n{\"a\": 1}\n":                {"1 ", `2 {"a":1}`},
		"{\n\"id\": 1, \"messages\": [\n{\"a\": [1, 2]},\n{}\n], \"z\": 2}": {
			`1 {"id":1,"messages":[]}`, `3 {"a":[1,2]}`, "4 {}", `1 {"id":1,"messages":[],"z":2}`},
		`{"$set":{"messages":[{"a":1},{"b":`: {`1 {"$set":{"messages":[]}}`, `1 {"a":1}`, "1 "},
	} {
		if got := scan(t, text); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestALongStringKeepsItsEndsAndStaysJSON(t *testing.T) {
	pieces := []string{`\\`, `\"`, `\n`, `\\n`, `\u00e9`, `\ud83d\ude00`, "é", " ", "n", "word"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 40 {
		var line strings.Builder
		for size := random.IntN(80_000); line.Len() < size; {
			line.WriteString(pieces[random.IntN(len(pieces))])
		}
		var whole, got struct{ A string }
		text := `{"a":"` + line.String() + `"}`
		_ = json.Unmarshal([]byte(text), &whole)
		err := json.Unmarshal([]byte(scan(t, text)[0][2:]), &got)
		head, tail, cut := strings.Cut(got.A, records.Gap)
		if err != nil || cut != (line.Len() > 16<<10) || !cut && got != whole || len(got.A) > 17<<10 ||
			!strings.HasPrefix(whole.A, head) || !strings.HasSuffix(whole.A, tail) {
			t.Fatalf("%d bytes gave %d, %v", line.Len(), len(got.A), err)
		}
	}
}

func TestACrowdedRecordLosesItsLongStringsAndThenItself(t *testing.T) {
	list := func(item string, n int) string {
		return `{"a":[` + strings.Repeat(item, n) + `0],"type":"user"}` + "\n"
	}
	got := scan(t, list(`"`+strings.Repeat("word ", 2000)+`",`, 200)+list("{},", 600_000)+"{}")
	if len(got) != 3 || len(got[0]) > 1<<20 || !strings.HasSuffix(got[0], `"[…]",0],"type":"user"}`) ||
		!slices.Equal(got[1:], []string{"2 ", "3 {}"}) {
		t.Errorf("got %.60q", got)
	}
}
