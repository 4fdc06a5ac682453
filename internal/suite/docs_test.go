package suite

import (
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/internal/document/textfile"
)

func TestTheManualsExamplesLoadAndItNamesEveryField(t *testing.T) {
	page, err := textfile.Read("../../docs/cases.md")
	if err != nil {
		t.Fatal(err)
	}
	others, err := textfile.Read("../../docs/formats.md")
	if err != nil {
		t.Fatal(err)
	}
	formats := map[Format]bool{}
	for _, block := range fencedBlock.FindAllStringSubmatch(page+others, -1) {
		if name := "example." + block[1]; IsSuiteName(name) {
			s := loadText(t, name, block[2])
			wantFindings(t, s)
			formats[s.Format] = len(s.Cases) > 0
		}
	}
	wantJSON(t, formats, `{"native": true, "agent-skills": true, "trigger-set": true, "promptfoo": true}`)
	for _, field := range append(nativeFields, checkFields...) {
		if !strings.Contains(page, "`"+field+"`") {
			t.Errorf("the manual does not mention %s", field)
		}
	}
}
