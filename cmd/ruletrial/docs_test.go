package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/ruletrial/ruletrial/internal/cli"
)

const root = "../.."

// manual returns the text of each page by its path.
func manual(t *testing.T) map[string]string {
	pages := map[string]string{}
	for _, pattern := range []string{"*.md", "docs/*.md"} {
		paths, _ := filepath.Glob(filepath.Join(root, pattern))
		for _, path := range paths {
			pages[path] = read(t, path)
		}
	}
	return pages
}

func read(t *testing.T, path ...string) string {
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func output(t *testing.T, args ...string) string {
	var stdout, stderr bytes.Buffer
	if code := cli.Run(t.Context(), args, []string{"PATH=" + os.Getenv("PATH")}, nil, &stdout, &stderr); code != 0 {
		t.Fatalf("%v: exit %d\n%s", args, code, &stderr)
	}
	return stdout.String()
}

// sandbox has the files that the manual's commands name, and an edit that passes.
const sandbox = `
-- AGENTS.md --
Be careful.
-- old.md --
Be careful.
-- new.md --
Do HELP.
-- .gitignore --
/home
-- skills/pdf/evals/evals.json --
{"evals": [{"prompt": "Fill in this form.", "assertions": ["Names the fields."]}]}
-- skills/git/SKILL.md --
---
name: git
description: Writes commit messages.
---
Be brief.
-- skills/git/evals/cases.json --
[{"id": "brief", "input": "Commit this.", "checks": {"contains": ["answer"]}}]
`

// The manual's commands run against the fake model. One that names another endpoint or
// program is only parsed.
func TestTheManualsCommandsRun(t *testing.T) {
	blocks := regexp.MustCompile("(?s)```sh\n(.*?)```")
	commands := regexp.MustCompile(`(?m)^(?:ruletrial|go run \./cmd/ruletrial) ([^#>|\n]*)`)
	elsewhere := regexp.MustCompile(`--base-url|--(judge-)?(adapter|prompt-command|` +
		`api-key-env)|(anthropic|claude|codex|opencode|gemini)/|^adapter`)
	var files []string
	for path, text := range manual(t) {
		script := ""
		for _, block := range blocks.FindAllStringSubmatch(text, -1) {
			for _, command := range commands.FindAllStringSubmatch(strings.ReplaceAll(block[1], "\\\n", " "), -1) {
				if elsewhere.MatchString(command[1]) {
					command[1] += " --help"
				}
				script += fmt.Sprintf("exits 0 %s\n", strings.ReplaceAll(command[1], `"`, "'"))
			}
		}
		// The tutorial makes a repository of its own, and test/release runs it.
		if script == "" || filepath.Base(path) == "tutorial.md" {
			continue
		}
		setup := "commit\nexits 0 draft --model openai/m\ncp .ruletrial/cases.json cases.json\n" +
			"cp new.md AGENTS.md\nexits 0 check --model openai/m --out report\n"
		if strings.Contains(script, "exits 0 history") {
			// A history of one commit has nothing to compare.
			setup += "commit\n"
		}
		files = append(files, filepath.Join(t.TempDir(), filepath.Base(path)+".txtar"))
		if err := os.WriteFile(files[len(files)-1], []byte(setup+script+sandbox), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	testscript.Run(t, scripts(files...))
}

func TestEveryCommandIsInTheManual(t *testing.T) {
	page := read(t, root, "docs/commands.md")
	_, list, _ := strings.Cut(output(t, "--help"), "Available Commands:")
	for _, command := range regexp.MustCompile(`(?m)^  ([a-z]+) `).FindAllStringSubmatch(list, -1) {
		if name := command[1]; name != "help" && !strings.Contains(page, "`"+name) {
			t.Errorf("the command %s is not in the manual", name)
		}
	}
}

// The two generated tables hold every flag, so a row for one anywhere else is a second copy.
func TestOnlyTheGeneratedTablesListFlags(t *testing.T) {
	generated := regexp.MustCompile(`(?s)<!-- Generated from.*?End of generated`)
	for path, text := range manual(t) {
		if row := regexp.MustCompile("(?m)^\\| `--.*").FindString(generated.ReplaceAllString(text, "")); row != "" {
			t.Errorf("%s tabulates a flag: %s", path, row)
		}
	}
}

func TestTheReadmeLeadsToEveryPage(t *testing.T) {
	readme := read(t, root, "README.md")
	for path := range manual(t) {
		if name := "docs/" + filepath.Base(path); strings.HasSuffix(filepath.ToSlash(path), name) &&
			!strings.Contains(readme, "]("+name) {
			t.Errorf("the README has no link to %s", name)
		}
	}
}

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	notInAnchor := regexp.MustCompile(`[^\w\n -]`)
	for path, text := range manual(t) {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`).FindAllStringSubmatch(text, -1) {
			target := path
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", path, err)
			} else if link[2] != "" {
				anchors := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(read(t, target)), ""), " ", "-")
				if !strings.Contains(anchors, "\n-"+link[2]+"\n") {
					t.Errorf("%s: %s has no heading #%s", path, target, link[2])
				}
			}
		}
	}
}

func TestTheReadmeShowsWhatTheDemosPrint(t *testing.T) {
	t.Parallel()
	dir, readme := t.TempDir(), read(t, root, "README.md")
	output(t, "demo", "--out", dir)
	for shown, printed := range map[string]string{
		`(?m)((?:^>.*\n)+)`:     read(t, dir, "report.md"),
		"(?s)```diff\n(.*?)```": output(t, "demo", "fix"),
		"(?s)```text\n(.*?)```": output(t, "demo", "audit"),
	} {
		block := regexp.MustCompile(shown).FindStringSubmatch(readme)
		if block == nil {
			t.Fatalf("the README has nothing like %s", shown)
		}
		for line := range strings.Lines(block[1]) {
			if line = strings.TrimPrefix(line, "> "); line != ">\n" && !strings.Contains("\n"+printed, "\n"+line) {
				t.Errorf("no demo prints this line of the README: %s", line)
			}
		}
	}
	if lines := strings.Count(readme, "\n"); lines > 130 {
		t.Errorf("the README has %d lines", lines)
	}
}
