package cli

import (
	"io"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ruletrial/ruletrial/internal/render/bundle"
)

// reportDirFlag annotates a flag that names a directory for report files.
const reportDirFlag = "report-dir"

// bindReportDir declares --out. Run takes an earlier report out of that directory before all else.
func bindReportDir(cmd *cobra.Command, dir *string) {
	cmd.Flags().StringVar(dir, "out", "", "write report.json, report.html and report.md to this `directory`")
	cmd.Flag("out").Annotations = map[string][]string{reportDirFlag: nil}
}

// clearEarlierReport reads the command line only for its report directory, so that a run
// which fails on another flag leaves no earlier verdict to be taken for its own.
func clearEarlierReport(root *cobra.Command, args []string) error {
	cmd, rest, _ := root.Find(args)
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	flags.AddFlagSet(cmd.Flags())
	help := flags.BoolP("help", "h", false, "")
	var dir string
	// The command itself says what is wrong with the line.
	_ = flags.ParseAll(rest, func(f *pflag.Flag, value string) error {
		if _, ok := f.Annotations[reportDirFlag]; ok {
			dir = value
		}
		*help = *help || f.Name == "help"
		return nil
	})
	if dir == "" || *help {
		return nil
	}
	return bundle.Clear(dir)
}
