// Package page shows a report as a web page: a report goes in, and one HTML file
// comes out that loads nothing and can be read without its script.
package page

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"io/fs"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/render"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/words"
)

var (
	// A kind of study brings its templates and styles in files of its own.
	//go:embed *.html *.css
	files embed.FS
	//go:embed page.js
	script string
)

func style() (all string) {
	names, _ := fs.Glob(files, "*.css") // the pattern is valid, and embedded files can be read
	for _, name := range names {
		text, _ := files.ReadFile(name)
		all += string(text)
	}
	return all
}

// templates are parsed on first use, so that commands which write no page do not pay for it.
var templates = sync.OnceValues(func() (*template.Template, error) {
	t := template.New("page.html")
	return t.Funcs(template.FuncMap{
		"count":   words.Count,
		"skipped": render.Label[instructions.SkipReason],
		"number":  words.Number,
		"tone":    toneClass,
		"style":   func() template.CSS { return template.CSS(style()) },
		"script":  func() template.JS { return template.JS(script) },
		"policy":  policy,
		"figure": func(f *figure) (template.HTML, error) {
			var escaped strings.Builder
			err := t.ExecuteTemplate(&escaped, f.template, f.data)
			return template.HTML(escaped.String()), err
		},
	}).ParseFS(files, "*.html")
})

// Render writes the page for a report.
func Render(w io.Writer, r report.Report) error {
	t, err := templates()
	if err != nil {
		return err
	}
	if g, ok := r.(*report.Gate); ok {
		return t.Execute(revealing{w}, newGate(g))
	}
	return t.Execute(revealing{w}, newStudy(r))
}

func toneClass(t render.Tone) string {
	return [...]string{render.Good: "good", render.Caution: "caution", render.Bad: "bad"}[t]
}

// policy lets the page's own style and script run, and nothing else run or load.
func policy() string {
	return fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; img-src data:; "+
		"base-uri 'none'; form-action 'none'", source(style()), source(script))
}

func source(text string) string {
	// A browser hashes what it has parsed, and a checkout on Windows may have CRLF.
	sum := sha256.Sum256([]byte(strings.ReplaceAll(text, "\r\n", "\n")))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// revealing names the characters that a model reads and a reviewer would not see, or that
// would reorder the text around them. The page's own text has none, and a template
// writes each value whole, so this covers every field.
type revealing struct{ io.Writer }

func (w revealing) Write(page []byte) (int, error) {
	var out []byte
	copied := 0
	for i := 0; i < len(page); {
		if c := page[i]; ' ' <= c && c <= '~' {
			i++
			continue
		}
		r, size := utf8.DecodeRune(page[i:])
		if hidden(r) || r == utf8.RuneError && size == 1 {
			out = fmt.Appendf(append(out, page[copied:i]...), "‹%U›", r)
			copied = i + size
		}
		i += size
	}
	if out == nil {
		return w.Writer.Write(page)
	}
	_, err := w.Writer.Write(append(out, page[copied:]...))
	return len(page), err
}

func hidden(r rune) bool {
	switch r {
	case '\n', '\r', '\t', '\u200c', '\u200d': // The joiners are part of emoji and of several scripts.
		return false
	default:
		return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp)
	}
}
