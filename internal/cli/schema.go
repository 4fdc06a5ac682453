package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/repo"
	"github.com/ruletrial/ruletrial/internal/schema"
	"github.com/ruletrial/ruletrial/internal/suite"
)

func (a *app) schema() *cobra.Command {
	return &cobra.Command{
		Use:       "schema suite|settings",
		Short:     "Print the JSON Schema of a suite or of .ruletrial.yml, for editors",
		Args:      arguments("suite or settings"),
		ValidArgs: []string{string(schema.Suite), string(schema.Settings)},
		RunE: func(_ *cobra.Command, args []string) error {
			text := schema.Schema(args[0]).Text()
			if text == "" {
				return diag.Hint(fmt.Errorf("unknown schema %.40q", args[0]), "the schemas are suite and settings")
			}
			_, err := io.WriteString(a.stdout, text)
			return err
		},
	}
}

// copySchema gives a repository its copy of a schema, unless it has one. Only editors read it, so
// a failure is a warning.
func (a *app) copySchema(root string, s schema.Schema) {
	if written, err := (newFile{s.Path(), []byte(s.Text())}).create(root); err != nil {
		a.complain("warning: editors will not find the schema", err)
	} else if written {
		say(a.stdout, "Wrote %s, for editors", s.Path())
	}
}

// createSuite writes cases as a JSON suite, unless something is at that path from the root, and
// the schema that the suite points to.
func (a *app) createSuite(root, name string, cases []suite.Case) (written bool, err error) {
	data, err := suite.Encode(name, cases)
	if err == nil {
		written, err = newFile{name, data}.create(root)
	}
	if written && err == nil {
		a.copySchema(root, schema.Suite)
	}
	return written, err
}

// schemas names each copy that another release wrote, by which an editor could refuse what is valid.
func (e *exam) schemas(tree *repo.Tree) {
	// A repository's formatter may have laid the copy out anew.
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	for _, s := range schema.All() {
		if text, err := tree.Text(s.Path()); err == nil && squeeze(text) != squeeze(s.Text()) {
			e.add("schemas", diag.Warning, s.Path()+" is not this release's", "ruletrial schema "+string(s)+" > "+s.Path())
		}
	}
}
