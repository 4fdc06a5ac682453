package document

import (
	"fmt"
	"strings"

	"github.com/ruletrial/ruletrial/internal/diag"
)

func tooDeep(name string, line int) *diag.Diagnostic {
	return &diag.Diagnostic{Path: name, Line: line, Hint: "flatten the data, or move it to an attached file",
		Message: fmt.Sprintf("nested deeper than the limit of %d levels", MaxDepth)}
}

func tooMany(name string, line int) *diag.Diagnostic {
	return &diag.Diagnostic{Path: name, Line: line, Hint: "split the file",
		Message: fmt.Sprintf("more than the limit of %d values", MaxValues)}
}

// explain names the cause of a syntax error where the line shows it and an editor may not.
func explain(e *diag.Diagnostic, text string) *diag.Diagnostic {
	lines := strings.SplitN(text, "\n", e.Line+1)
	switch line := lines[min(e.Line, len(lines))-1]; {
	case strings.HasPrefix(strings.TrimSpace(text), "```"):
		e.Message, e.Hint = "the file is wrapped in a Markdown code fence",
			"remove the first and the last line, which start with ```"
	case strings.ContainsRune(line, '\u00a0'):
		e.Hint = "the line has a no-break space, as pasted text often does; outside quotes, make it a plain space"
	}
	return e
}
