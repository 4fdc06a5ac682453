package instructions

import (
	"slices"
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/internal/document/textfile"
)

var markdownSeeds = []string{
	"", "@a.md", "---\nname: a\ndescription: >\n  b\n---\n# Title\n@./b\\ c.md `@d`\n",
	"---\na: b: c\n---", "---\n---\n", "---\na: &x [*x]\nname: *x\n---\n",
	"> - @a\n>\n>\t\t@b\n\n```\n@c\n", "<!-- @a -->@b\n## A\ntext\n### B\n## C", "## A\n``a\n`@b``",
}

// fuzzMarkdown gives check the texts that a file can decode to.
func fuzzMarkdown(f *testing.F, check func(t *testing.T, text string, lines []string)) {
	for _, seed := range markdownSeeds {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if text, err := textfile.Decode("f", data); err == nil {
			check(t, text, strings.Split(text, "\n"))
		}
	})
}

func FuzzFrontMatter(f *testing.F) {
	fuzzMarkdown(f, func(t *testing.T, text string, lines []string) {
		meta := parseFrontMatter(text)
		if block := strings.TrimSpace(text[:meta.end]); meta.end > 0 && !strings.HasSuffix(block, "---") ||
			meta.invalid.line > len(lines) {
			t.Errorf("got %+v", meta)
		}
		for key, f := range meta.fields {
			if strings.Contains(f.value, "\n") || !strings.Contains(lines[f.line-1], key) {
				t.Errorf("%s is %+v", key, f)
			}
		}
	})
}

func FuzzImports(f *testing.F) {
	fuzzMarkdown(f, func(t *testing.T, text string, lines []string) {
		refs, stub := documents{}.parse("f.md", text).references()
		for _, ref := range refs {
			if ref.path == "" || !strings.Contains(lines[ref.line-1], "@") {
				t.Errorf("got %+v", ref)
			}
		}
		if stub && len(refs) == 0 {
			t.Error("a stub without imports")
		}
	})
}

func FuzzSection(f *testing.F) {
	fuzzMarkdown(f, func(t *testing.T, text string, lines []string) {
		section, line := Section(text, "## A")
		if line > 0 &&
			(strings.TrimSpace(lines[line-1]) != "## A" || !strings.HasPrefix(strings.Join(lines[line-1:], "\n"), section)) {
			t.Errorf("got %q at line %d", section, line)
		}
	})
}

func TestImportSyntax(t *testing.T) {
	for text, want := range map[string][]string{
		"@a.md @b_c_d.md\t@./e":            {"a.md", "b_c_d.md", "./e"},
		"(see @a.md). **@b.md** _@c.md_":   {"a.md", "b.md", "c.md"},
		"> @a.md\n\n1. x\n\n    @b.md":     {"a.md", "b.md"},
		"[@a.md](a.md)":                    {"a.md"},
		"`<!--` @a.md `-->`":               {"a.md"},
		"a ` stray tick\n\n@a.md `":        {"a.md"},
		"`cat @a.md` ~~~\n\n~~~\n@b.md":    nil,
		"- x\n  ```\n  @a.md\n  ```\nb@c.": nil,
	} {
		refs, _ := scanImports(text, 0)
		var got []string
		for _, ref := range refs {
			got = append(got, ref.path)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

// BenchmarkOddMarkdown scans texts of the largest size that are made to nest or never to close.
func BenchmarkOddMarkdown(b *testing.B) {
	for name, unit := range map[string]string{"quotes": ">", "lists": "- ", "ticks": "a` ``b ```",
		"lines": "a `b\n", "comments": "<!-- ", "imports": "@a ", "tabs": "-\t\n\t"} {
		text := "@a\n\n" + strings.Repeat(unit, (MaxText-8)/len(unit)) + "x"
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				scanImports(text, 0)
			}
		})
	}
}
