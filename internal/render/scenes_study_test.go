package render

import (
	"path/filepath"
	"testing"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/model"
	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/report"
)

// stored reads one of the reports that real runs of the studies left.
func stored[T report.Study](t *testing.T, name string, changes ...func(T)) T {
	t.Helper()
	f, err := report.Read(filepath.Join("..", "..", "cmd", "ruletrial", "testdata", "studies", name+".json"))
	if err != nil {
		t.Fatal(err)
	}
	s := f.Study.(T)
	for _, apply := range changes {
		apply(s)
	}
	return s
}

// studies has a report for the ways in which run, audit, history, fix and draft end.
func studies(t *testing.T) map[string]report.Report {
	bare := []diag.Diagnostic{{Code: plan.NoSuite, Path: ".ruletrial/cases.json"}}
	return map[string]report.Report{
		"run-below-the-bar": stored[*report.Run](t, "run-below-the-bar"),
		"run-interrupted":   stored[*report.Run](t, "run-interrupted"),
		"run-dry": stored(t, "run-below-the-bar", func(r *report.Run) {
			r.DryRun, r.Models, r.Usage, r.Total = true, report.Models{}, model.Usage{}, report.Score{}
		}),
		"run-no-cases": &report.Run{Header: headerOf(report.RunKind),
			Targets: []report.RunTarget{{Path: "AGENTS.md", Reasons: bare}}},
		"run-no-instructions": &report.Run{Header: headerOf(report.RunKind)},

		"audit-patch":           stored[*report.Audit](t, "audit-demo"),
		"audit-weak-model":      stored[*report.Audit](t, "audit-local-model"),
		"audit-no-instructions": &report.Audit{Header: headerOf(report.AuditKind)},

		"draft":                 stored[*report.Draft](t, "draft"),
		"draft-from-transcript": stored[*report.Draft](t, "draft-from-transcript"),

		"history": stored[*report.History](t, "history"),
		"history-unmended": stored(t, "history", func(h *report.History) {
			target := &h.Targets[0]
			target.Commits = target.Commits[:fallsOf(*target)[0].at+1]
		}),
		"history-steady": stored(t, "history", func(h *report.History) {
			target := &h.Targets[0]
			target.Commits = target.Commits[:fallsOf(*target)[0].at]
		}),
		"history-no-cases": &report.History{Header: headerOf(report.HistoryKind),
			Targets: []report.HistoryTarget{{Path: "AGENTS.md", Reasons: bare}}},

		"fix":      stored[*report.Fix](t, "fix"),
		"fix-case": stored[*report.Fix](t, "fix-case"),
		"fix-not-proved": stored(t, "fix-case", func(f *report.Fix) {
			f.Result, f.Patch, f.Proofs = report.NotProved, nil, nil
		}),
		"fix-no-changes": &report.Fix{Header: headerOf(report.FixKind), Result: report.NothingToFix,
			Check: scenes()["no-changes"]},
		"fix-inconclusive": &report.Fix{Header: headerOf(report.FixKind), Result: report.NothingToFix,
			Check: scenes()["inconclusive-judge"]},
		"fix-failed-checks": &report.Fix{Header: headerOf(report.FixKind), Result: report.NotARegression,
			Check: scenes()["failed-checks"]},
		"fix-incomplete-check": &report.Fix{Header: headerOf(report.FixKind), Result: report.FixIncomplete,
			Check: scenes()["incomplete-call"]},
	}
}

func headerOf(kind report.Kind) report.Header {
	return report.Header{Kind: kind, Status: report.Completed, Head: "2222222bbbb"}
}

func everyScene(t *testing.T) map[string]report.Report {
	all := studies(t)
	for name, g := range scenes() {
		all[name] = g
	}
	return all
}

// failures has the comments on runs that an error ended.
func failures() map[string]string {
	links := Links{Run: "https://github.example/o/r/actions/runs/1"}
	return map[string]string{
		"error": Failure(`.ruletrial/cases.json:14: case "deploy-status": unknown field "criterion"`,
			`did you mean "criteria"? A case has id, input, context, criteria, checks and files`, links),
		"error-of-lines": Failure("git fetch failed:\nfatal: couldn't find remote ref refs/pull/7/merge", "", links),
	}
}
