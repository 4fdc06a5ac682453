package plan

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"strings"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/repo"
)

// settingsFile is .ruletrial.yml as one revision has it.
type settingsFile struct {
	config.File
	text    string
	present bool
	err     error
}

func readSettings(tree *repo.Tree) settingsFile {
	text, err := tree.Text(config.FileName)
	if _, listed := tree.Lookup(config.FileName); !listed && errors.Is(err, fs.ErrNotExist) {
		return misnamedSettings(tree)
	}
	file := settingsFile{text: text, present: true, err: err}
	if err == nil {
		file.File, file.err = config.Parse(config.FileName, text)
	}
	return file
}

// misnamedSettings keeps settings under a near miss of the name from being passed over in silence.
func misnamedSettings(tree *repo.Tree) settingsFile {
	const name = ".ruletrial.yaml"
	if _, ok := tree.Lookup(name); !ok {
		return settingsFile{}
	}
	return settingsFile{present: true,
		err: diag.Hint(fmt.Errorf("%s: settings are read only from %s", name, config.FileName), "rename the file")}
}

// Settings returns the .ruletrial.yml that sets the bar. Under FromBase that is the
// base's, unless it is missing or invalid; a fork then gets the defaults. An invalid one
// in the head is always an error, since it would set the bar for every later change.
func Settings(base, head *repo.Tree, opts Options) (config.File, []diag.Diagnostic, error) {
	var before, after settingsFile
	err := repo.Batch(func() {
		if after = readSettings(head); opts.CasesFrom != config.FromHead {
			before = readSettings(base)
		}
	}, base, head)
	if err = cmp.Or(err, after.err); err != nil {
		return config.File{}, nil, err
	}
	switch {
	case opts.CasesFrom == config.FromHead || !before.present && !after.present:
		return after.File, nil, nil
	case opts.Fork && (!before.present || before.err != nil):
		before.File = config.File{}
	case !before.present || before.err != nil:
		return after.File, []diag.Diagnostic{ownBar(before.err, after.File)}, nil
	case reflect.DeepEqual(before.File, after.File):
		return before.File, nil, nil
	}
	return before.File, []diag.Diagnostic{{Path: config.FileName, Line: 1, Level: diag.Notice, Code: settingsPending,
		Message: "This run uses the base's settings. The edited ones apply once they are merged."}}, nil
}

// SettingsOf returns the .ruletrial.yml of one revision.
func SettingsOf(tree *repo.Tree) (config.File, error) {
	file, _, err := Settings(tree, tree, Options{CasesFrom: config.FromHead})
	return file, err
}

// ownBar tells reviewers that a change is judged by settings that it brings, and by which.
func ownBar(baseErr error, cfg config.File) diag.Diagnostic {
	f := diag.Diagnostic{Path: config.FileName, Line: 1, Level: diag.Notice, Code: SettingsFromHead,
		Message: "The base has no " + config.FileName + ", so this run uses the head's."}
	if baseErr != nil {
		f.Level, f.Message = diag.Warning,
			fmt.Sprintf("The base's settings are invalid (%v), so this run uses the head's.", baseErr)
	}
	if keys := barKeys(cfg); len(keys) > 0 {
		f.Level = diag.Warning
		f.Message = "This change sets its own bar, and can pass because of it: " + strings.Join(keys, "; ") + ". " +
			f.Message + " Review these settings before you trust the verdict."
	}
	return f
}

// barKeys spells out the settings that can turn a failing run into a passing one.
func barKeys(cfg config.File) []string {
	var keys []string
	for _, row := range config.New().Table() {
		if value, set := cfg.Values[row.Name]; set && row.File == config.InFile {
			keys = append(keys, fmt.Sprintf("%s: %.200s", row.Name, value))
		}
	}
	if len(cfg.Exclude) > 0 {
		keys = append(keys, fmt.Sprintf("exclude: %.200s", strings.Join(cfg.Exclude, ", ")))
	}
	return keys
}

// lineOf returns the first line that holds value, or 1.
func (f settingsFile) lineOf(value string) int {
	if before, _, found := strings.Cut(f.text, value); found {
		return 1 + strings.Count(before, "\n")
	}
	return 1
}
