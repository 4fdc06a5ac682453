package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/repo"
)

// planner is the state of one Build or Survey.
type planner struct {
	opts       Options
	base, head *library
	// earlier and settings are the base's file and the head's, whichever sets the bar.
	earlier, settings settingsFile
	scope             instructions.Options
	// survey is set where there is no base. That turns what would stop a run into findings, unless it is forTrials.
	survey, forTrials bool

	// findings and err are found anew in each run of a batch.
	findings []diag.Diagnostic
	err      error
}

// Build plans a run with the settings that Settings gave. An error is bad input that
// the change brings or needs, or a failure to fetch a file.
func Build(base, head *repo.Tree, cfg config.File, opts Options) (Plan, error) {
	for _, pattern := range opts.Paths {
		if len(instructions.Glob(head, pattern)) == 0 && len(instructions.Glob(base, pattern)) == 0 &&
			!reachable(head, pattern) {
			return Plan{}, diag.Hint(cmp.Or(head.Err(), fmt.Errorf("%q matches no file in either revision", pattern)),
				"name a file, a directory or a glob, such as AGENTS.md or 'skills/**'; files that git ignores do not count")
		}
	}
	return (&planner{opts: opts}).plan(base, head, cfg)
}

// reachable reports whether a path leads to something through a link to a directory.
func reachable(tree *repo.Tree, name string) bool {
	_, err := tree.Resolve(name)
	return err == nil
}

// Survey lists the targets of one revision with their cases: all, or those at some paths.
// Only the new side of each text is set. A broken suite is a finding, so an error is a
// failure to fetch a file.
func Survey(tree *repo.Tree, cfg config.File, paths ...string) (Plan, error) {
	p := &planner{opts: Options{CasesFrom: config.FromHead, Paths: paths}, survey: true}
	result, err := p.plan(repo.Empty(), tree, cfg)
	result.Skipped = nil
	for i := range result.Targets {
		t := &result.Targets[i]
		t.Status = ""
		for name, view := range t.Views {
			t.Views[name] = Sides{New: view.New}
		}
		for j := range t.Cases {
			t.Cases[j].Added = false
		}
	}
	return result, err
}

func (p *planner) plan(base, head *repo.Tree, cfg config.File) (Plan, error) {
	if err := repo.Batch(func() {
		p.earlier, p.settings = readSettings(base), readSettings(head)
	}, base, head); err != nil {
		return Plan{}, err
	}
	if p.keepsToPaths() {
		p.earlier = p.settings
	}
	p.configure(base, head, cfg)
	compared, err := instructions.Compare(base, head, p.scope)
	if err == nil && p.forTrials {
		err = p.checkPaths(compared.Changes)
	}
	if err != nil {
		return Plan{}, err
	}
	p.narrow(&compared)
	result := Plan{Skipped: compared.Skipped}
	err = repo.Batch(func() {
		p.findings, p.err, result.Targets = nil, nil, nil
		p.base.forget()
		p.head.forget()
		for _, change := range compared.Changes {
			result.Targets = append(result.Targets, p.target(change, compared.Changes))
		}
		result.Tally = p.reviewSuites(compared.Changes)
		p.validateSettings(compared.Changes)
	}, base, head)
	if err = cmp.Or(err, p.err); err != nil {
		return Plan{}, err
	}
	if err := p.route(result.Targets, compared.Changes); err != nil {
		return Plan{}, err
	}
	if err := p.equip(result.Targets, compared.Changes); err != nil {
		return Plan{}, err
	}
	result.Findings = slices.Concat(compared.Findings, p.findings)
	result.Findings = slices.DeleteFunc(result.Findings, func(f diag.Diagnostic) bool {
		return f.Code == instructions.FilesLeftOut && slices.ContainsFunc(result.Targets, func(t Target) bool {
			return t.Path == f.Path && t.opensItsOwnFiles()
		})
	})
	byPlace := func(a, b diag.Diagnostic) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line, cmp.Compare(a.Code, b.Code),
			cmp.Compare(a.Message, b.Message))
	}
	slices.SortFunc(result.Findings, byPlace)
	result.Findings = slices.CompactFunc(result.Findings, func(a, b diag.Diagnostic) bool { return byPlace(a, b) == 0 })
	return result, nil
}

// configure applies the settings. Targets and cases that the head adds to them count
// at once, like cases that it adds to a suite: they can only raise the bar.
func (p *planner) configure(base, head *repo.Tree, cfg config.File) {
	if p.opts.CasesFrom == config.FromHead {
		cfg.Targets = slices.Concat(cfg.Targets, departed(p.earlier.Targets, base, head))
	}
	p.base = &library{tree: base, targets: cfg.Targets}
	p.head = &library{tree: head, targets: slices.Concat(cfg.Targets, p.settings.Targets)}
	p.scope = instructions.Options{Exclude: cfg.Exclude, CaseDirs: caseDirs(base, head), IsSuite: p.isSuite,
		Survey: p.survey}
	for _, t := range cfg.Targets {
		if len(t.Cases) > 0 {
			p.scope.Apart = append(p.scope.Apart, t.Path)
		}
	}
	named := p.head.targets
	if p.distrustsHead() {
		named = cfg.Targets
	}
	for _, t := range named {
		if !slices.Contains(p.scope.Extra, t.Path) {
			p.scope.Extra = append(p.scope.Extra, t.Path)
		}
	}
}

// departed returns the base's targets that name a file which the head no longer has. The
// head's settings need not name that file, and it may be the old side of a rename.
func departed(targets []config.Target, base, head *repo.Tree) []config.Target {
	return slices.DeleteFunc(slices.Clone(targets), func(t config.Target) bool {
		return !slices.ContainsFunc(instructions.Glob(base, t.Path), func(name string) bool {
			_, kept := head.Lookup(name)
			return !kept
		})
	})
}

// bar returns the suites of the revision whose cases set the bar.
func (p *planner) bar() *library {
	if p.opts.CasesFrom == config.FromHead {
		return p.head
	}
	return p.base
}

func (p *planner) distrustsHead() bool { return p.opts.Fork && p.opts.CasesFrom != config.FromHead }

func (p *planner) note(path string, line int, level diag.Level, code diag.Code, format string, args ...any) {
	p.findings = append(p.findings,
		diag.Diagnostic{Path: path, Line: max(line, 1), Level: level, Code: code, Message: fmt.Sprintf(format, args...)})
}
