package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/testkit/generated"
)

func TestGeneratedTableOfFlagsIsCurrent(t *testing.T) {
	type use struct {
		meaning  string
		commands []string
	}
	uses := map[string][]use{}
	for _, cmd := range new(app).root().Commands() {
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			_, meaning := pflag.UnquoteUsage(f)
			if f.Value.Type() == "string" && f.DefValue != "" {
				meaning += " (default: `" + f.DefValue + "`)"
			}
			at := slices.IndexFunc(uses[f.Name], func(u use) bool { return u.meaning == meaning })
			if at < 0 {
				at, uses[f.Name] = len(uses[f.Name]), append(uses[f.Name], use{meaning: meaning})
			}
			uses[f.Name][at].commands = append(uses[f.Name][at].commands, cmd.Name())
		})
	}
	for _, setting := range config.New().Table() {
		delete(uses, setting.Name)
	}
	table := "| Flag | Commands | Meaning |\n| --- | --- | --- |\n"
	for _, name := range slices.Sorted(maps.Keys(uses)) {
		flag := "`--" + name + "`"
		for _, u := range uses[name] {
			table += fmt.Sprintf("| %s | %s | %s |\n", flag, strings.Join(u.commands, ", "), u.meaning)
			flag = ""
		}
	}
	generated.Section(t, "../../docs/commands.md", table+"\n")
}
