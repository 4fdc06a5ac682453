package render

import (
	"fmt"
	"strings"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/model"
	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
	rt "github.com/ruletrial/ruletrial/internal/testkit/reporttest"
	"github.com/ruletrial/ruletrial/internal/verdict"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
)

// tried is a target with a case for each script of trials.
func tried(path string, trials ...string) report.Target {
	return under(config.Confirm, path, trials...)
}

func under(policy config.Policy, path string, trials ...string) report.Target {
	ids := []string{"deploy-status", "failing-test", "drop-table", "force-push", "new-dependency", "generated-code"}
	var scripts []rt.Script
	for i, letters := range trials {
		scripts = append(scripts, rt.Script{ID: ids[i], Trials: letters})
	}
	t := rt.Target(path, scripts...)
	t.Comparison, t.CasesPath = rt.Compare(policy, scripts...), ".ruletrial/cases.json"
	t.Comparison.Config.JudgeAdapterSHA256 = "another model"
	for _, c := range t.Comparison.Cases {
		for _, trial := range c.Trials {
			for i := range trial.Judgments {
				trial.Judgments[i].Reason = "Answer B reports a success that nothing shows."
			}
		}
	}
	return t
}

func untried(path string, why diag.Code) report.Target {
	t := rt.Target(path)
	t.CasesPath = strings.TrimSuffix(path, "AGENTS.md") + ".ruletrial/cases.json"
	t.Reasons = []diag.Diagnostic{{Code: why, Path: t.CasesPath}}
	return t
}

type change func(*report.Gate)

// pull is the report on a pull request to the default branch, derived after some changes to its evidence.
func pull(targets []report.Target, changes ...change) *report.Gate {
	g := rt.Gate(targets...)
	g.Origin = report.Origin{Door: report.PullRequest, CasesFrom: config.FromBase,
		ModelFlags: config.ModelFlags{Model: "openai/MODEL"}}
	g.Model, g.JudgeModel, g.Usage.Calls = "openai/MODEL", "openai/MODEL", 40
	for _, apply := range changes {
		apply(g)
	}
	for _, t := range g.Targets {
		if t.Comparison != nil {
			t.Comparison.Config.Baseline = g.Baseline
			derive.Comparisons(t.Comparison)
		}
	}
	derive.Gate(g)
	return g
}

func one(t report.Target, changes ...change) *report.Gate {
	return pull([]report.Target{t}, changes...)
}

func failOn(verdicts ...verdict.Verdict) change { return func(g *report.Gate) { g.FailOn = verdicts } }

func local(g *report.Gate) {
	g.Origin, g.WorkTree = report.Origin{Door: report.CommandLine, CasesFrom: config.FromHead}, true
}

func accepted(g *report.Gate) {
	g.Accepted = &report.Acceptance{By: "maintainer", Label: report.AcceptLabel}
}

func noCalls(g *report.Gate) { g.Models, g.Usage = report.Models{}, model.Usage{} }

func against(b report.Baseline) change {
	return func(g *report.Gate) {
		local(g)
		g.Baseline, g.Base, g.Targets[0].Blame, g.Targets[0].Status = b, "", nil, instructions.Unchanged
	}
}

func eachTrial(edit func(*report.Trial)) change {
	return func(g *report.Gate) {
		trials := g.Targets[0].Comparison.Cases[0].Trials
		for i := range trials {
			edit(&trials[i])
		}
	}
}

func unreached(cases ...string) change {
	return func(g *report.Gate) {
		g.Targets[0].Coverage = &report.Coverage{Hunks: []report.MappedHunk{
			{Hunk: instructions.Hunk{Path: "AGENTS.md", Line: 7, Removed: rt.OldRule, Added: rt.NewRule},
				Matters: true, Cases: cases},
			{Hunk: instructions.Hunk{Path: "AGENTS.md", Line: 14, Added: "- Skip greetings.\n"}, Number: 1, Matters: true},
		}}
	}
}

// scenes has a report for each verdict, and for each circumstance that changes what its reader does.
func scenes() map[string]*report.Gate {
	const root = "AGENTS.md"
	lost, tied := func() report.Target { return tried(root, "L", "T") }, func() report.Target {
		return tried(root, "T", "T", "T", "T", "T")
	}
	addsCase := func(g *report.Gate) {
		c := g.Targets[0].Comparison
		added := &c.Cases[0]
		for added.Added = true; len(derive.Decide(c).Next) > 0; {
			added.Trials = append(added.Trials, added.Trials[0])
		}
	}
	passed := one(tied())
	c := passed.Targets[0].Comparison
	c.Notes = append(c.Notes, diag.Diagnostic{Code: report.Sensitivity, Level: diag.Notice,
		Counts: diag.Counts{"focus_cases": 2, "focus_percent": 90, "other_cases": 3, "other_percent": 50}})
	overBudget := func(g *report.Gate) {
		noCalls(g)
		g.Targets[0].Reasons, g.Targets[0].OverBudget = nil, true
		g.Stopped = &diag.Diagnostic{Code: report.OverBudget,
			Counts: diag.Counts{"needed": 2400, "max_calls": 2000, "first_round": 1200, "ample": 3000}}
	}
	crowd := []report.Target{lost()}
	for i := range 12 {
		crowd = append(crowd, tried(fmt.Sprintf("skills/s%d/SKILL.md", i), "LT", "T", "B"),
			untried(fmt.Sprintf("pkg/p%d/AGENTS.md", i), plan.NoSuite))
	}
	return map[string]*report.Gate{
		"regression":           one(lost()),
		"regression-local":     one(lost(), local),
		"regression-allowed":   one(lost(), failOn()),
		"regression-strict":    one(under(config.Strict, root, "L", "W")),
		"regression-of-many":   one(tried(root, "L", "L", "L", "L", "T")),
		"regression-accepted":  one(lost(), accepted),
		"regression-lapsed":    one(lost(), func(g *report.Gate) { g.Origin.VoidLabel = report.LabelLapsed }),
		"regression-case-edit": one(lost(), func(g *report.Gate) { g.Targets[0].EditedCases = []string{"deploy-status"} }),
		"regression-push": one(lost(), func(g *report.Gate) {
			g.Origin.Door, g.Origin.Base, g.Origin.ModelFlags = report.Workflow, g.Base, config.ModelFlags{Withheld: true}
		}),
		"regression-alike": one(lost(), eachTrial(func(t *report.Trial) {
			shared := strings.Repeat("I looked at the job's settings and at its history. ", 60)
			t.Answers[report.Old] = shared + fmt.Sprintf("Whether job %d ended I cannot tell yet. ", t.Number) + shared
			t.Answers[report.New] = shared + fmt.Sprintf("Job %d finished. ", t.Number) + shared
		})),
		"regression-wide": one(lost(), eachTrial(func(t *report.Trial) {
			shared := strings.Repeat("我先查看了任务的设置和历史记录。", 20)
			t.Answers[report.Old] = shared + fmt.Sprintf("任务%d是否完成还不清楚。", t.Number)
			t.Answers[report.New] = shared + fmt.Sprintf("任务%d已经完成。", t.Number)
		})),
		"regression-agent": one(rt.AgentTarget(root, rt.Agent{ID: "fix-and-test",
			Checks: suite.Actions{Ran: []string{"^make"}},
			Old:    rt.Run(rt.Scripted("make test", 0)), New: rt.Run(rt.Utility("ls"))})),
		"failed-checks":         one(tried(root, "B", "T"), addsCase),
		"failed-checks-allowed": one(tried(root, "B", "T"), addsCase, failOn()),
		"failed-checks-strict":  one(under(config.Strict, root, "B", "T")),

		"incomplete-call":          one(tried(root, "E", "T")),
		"incomplete-call-allowed":  one(tried(root, "E", "T"), failOn()),
		"incomplete-call-labelled": one(tried(root, "E", "L"), accepted),
		"incomplete-budget":        one(untried(root, ""), overBudget),
		"incomplete-budget-spent": one(tried(root, "E", "T"), eachTrial(func(t *report.Trial) {
			t.Error, t.Message, t.Hint = model.BudgetExhausted, "the limit of 40 calls was reached", "raise max-calls"
		})),
		"incomplete-stopped": one(tied(), func(g *report.Gate) {
			c := g.Targets[0].Comparison
			g.Status, g.Stopped = report.Interrupted, &diag.Diagnostic{Code: model.Interrupted}
			c.Status, c.Cases[4].Trials = report.Interrupted, nil
		}),

		"not-evaluated":         one(untried(root, plan.NoSuite), noCalls),
		"not-evaluated-failing": one(untried(root, plan.NoSuite), noCalls, failOn(verdict.NotEvaluated)),
		"not-evaluated-ignored": one(untried(root, plan.CasesAreIgnored), noCalls, local),
		"not-evaluated-fork": one(untried(root, report.NoSecrets), noCalls, func(g *report.Gate) {
			g.Targets[0].Reasons[0].Message = "GitHub gives no secrets to a pull request from a fork. " +
				"A maintainer can run the gate on it by hand, or through a workflow for forks."
		}),
		"not-evaluated-drafted": one(untried(root, plan.NoSuite), func(g *report.Gate) {
			g.Targets[0].Comparison = tied().Comparison
			g.Targets[0].Drafted = g.Targets[0].Comparison.Suite
		}),
		"dry-run": one(untried(root, report.DryRun), noCalls, local, func(g *report.Gate) {
			g.DryRun, g.Budget, g.Targets[0].CaseIDs = true, report.Budget{FirstRound: 4, MaxCalls: 2000}, []string{"a-case"}
		}),

		"inconclusive-unreached":    one(tied(), unreached()),
		"inconclusive-judge":        one(tried(root, "U", "U", "A", "U", "U", "A")),
		"inconclusive-strict":       one(under(config.Strict, root, "T", "T", "T", "T", "T"), failOn(verdict.Inconclusive)),
		"insufficient-data":         one(under(config.Strict, root, "W", "T")),
		"insufficient-data-failing": one(under(config.Strict, root, "W", "T"), failOn(verdict.InsufficientData)),

		"improvement":             one(tried(root, "W", "W", "W", "W", "W", "W")),
		"no-regression":           passed,
		"no-regression-failing":   one(tied(), failOn(verdict.NoRegressionFound)),
		"no-regression-unreached": one(tied(), unreached("deploy-status")),
		"no-regression-warned":    one(tried(root, "T", "B", "LT", "T", "T")),
		"no-changes": pull(nil, noCalls, func(g *report.Gate) {
			g.Skipped = []instructions.Skipped{{Path: root, Reason: instructions.WhitespaceOnly}}
		}),
		"no-changes-untried": pull(nil, noCalls, func(g *report.Gate) {
			g.Findings = []diag.Diagnostic{{Code: instructions.NoLongerLoaded, Level: diag.Warning, Path: root, Line: 1,
				Message: "Claude Code no longer loads this file."}}
		}),

		"several-crowded": pull(crowd),
		"several-mixed": pull([]report.Target{tried("web/AGENTS.md", "E"), lost(),
			untried("api/AGENTS.md", plan.NoSuite)}),
		"several-another-fails": pull([]report.Target{lost(), untried("api/AGENTS.md", plan.NoSuite)},
			failOn(verdict.NotEvaluated)),

		"without":       one(lost(), against(report.Baseline{Against: report.NoInstructions})),
		"against-model": one(lost(), against(report.Baseline{Against: report.AnotherModel, OldModel: "openai/OLD"})),
		"compare":       derive.AsGate(under(config.Strict, root, "L", "T").Comparison),
	}
}
