package page

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ruletrial/ruletrial/internal/render"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/verdict"
	"github.com/ruletrial/ruletrial/internal/verdict/audit"
	"github.com/ruletrial/ruletrial/internal/words"
)

// coverage is an audited target: its files, with each rule marked by its standing.
type coverage struct {
	// Shares is empty before any trial.
	Shares []share
	Files  []coveredFile
}

// share is the rules of one standing. From and Width place them on a bar of all the rules' tokens.
type share struct {
	Status      render.Status
	Size        string
	From, Width int
}

type coveredFile struct {
	Path     string
	Passages []passage
}

// passage is a rule, or lines between two.
type passage struct {
	Lines []numbered
	// The rest is set for a rule, and its Status once there have been trials.
	Anchor           anchor
	Status           render.Status
	Tokens, Evidence string
	Trimmed          bool
	// Example is a trial that shows what the rule does, for the request Input.
	Example *trial
	Input   string
}

type numbered struct {
	Number int
	Text   string
}

// Tokens is the length of the bar.
func (c coverage) Tokens() (sum int) {
	for _, s := range c.Shares {
		sum += s.Width
	}
	return sum
}

func standings() (all []render.Status) {
	for _, s := range render.Standings() {
		all = append(all, render.StandingStatus(s))
	}
	return all
}

func (b builder) addCoverage(to *target, a *report.Audit, t report.AuditTarget) {
	var c coverage
	for _, standing := range render.Standings() {
		s, rules := share{Status: render.StandingStatus(standing), From: c.Tokens()}, 0
		for _, r := range t.Rules {
			if r.Standing == standing {
				rules, s.Width = rules+1, s.Width+r.Tokens
			}
		}
		if s.Size = words.Count(rules, "rule") + ", " + words.Count(s.Width, "token"); rules > 0 && a.Model != "" {
			c.Shares = append(c.Shares, s)
		}
	}
	left := &room{bytes: pageRoom / len(a.Targets)}
	for _, f := range t.Files {
		var lines []numbered
		for text := range strings.Lines(f.Text) {
			lines = append(lines, numbered{len(lines) + 1, strings.TrimSuffix(text, "\n")})
		}
		shown, next := coveredFile{Path: f.Path}, 0
		for _, r := range t.Rules {
			if r.Path != f.Path || r.Line <= next || r.EndLine > len(lines) {
				continue
			}
			name := strconv.Itoa(r.Line)
			if r.Path != t.Path {
				name = r.Path + "/" + name
			}
			p := passage{Lines: lines[r.Line-1 : r.EndLine], Anchor: b.under(to.Anchor, name),
				Tokens: words.Count(r.Tokens, "token"), Trimmed: r.Trimmed}
			if a.Model != "" {
				p.Status, p.Evidence = render.StandingStatus(r.Standing), render.RuleEvidence(a, t, r)
				to.Counts[p.Status]++
			}
			p.Example, p.Input = proofOf(a, r, left)
			shown.Passages, next = append(shown.Passages, passage{Lines: lines[next : r.Line-1]}, p), r.EndLine
		}
		shown.Passages = append(shown.Passages, passage{Lines: lines[next:]})
		c.Files = append(c.Files, shown)
	}
	// The figure strikes out what a patch trims, and may be long.
	to.Patches, to.Listings = to.Listings, nil
	for i := range to.Patches {
		to.Patches[i].Folded = true
	}
	// The label would only repeat the counts.
	if to.Figure = (&figure{"coverage", c}); len(to.Counts) > 0 && len(t.Reasons) == 0 {
		to.Label = ""
	}
}

// proofOf returns a trial that spoke for a rule's standing, if there is one, and its case's input.
func proofOf(a *report.Audit, r report.AuditRule, left *room) (*trial, string) {
	claim, outcome := audit.Helps, verdict.Old
	if r.Standing == audit.Harmful {
		claim, outcome = audit.Hurts, verdict.New
	}
	for _, p := range a.Proofs {
		if !p.Confirmed || p.Claim != claim || !p.Rules.Has(r.Number) {
			continue
		}
		i := slices.IndexFunc(a.Trials, func(t report.AuditTrial) bool { return t.Serves(p) && t.Better == outcome })
		if i < 0 {
			continue
		}
		shown := newTrial(a.Trials[i].Trial, a.Cases[p.Case].Spec, left, left.bytes > 0)
		// Both speak of an old and a new side.
		if shown.Parting, shown.Judgments = nil, nil; len(shown.Answers) == 2 {
			shown.Answers[0].Heading, shown.Answers[1].Heading = "With the rule", "Without it"
		}
		return &shown, clip(a.Cases[p.Case].Spec.Input)
	}
	return nil, ""
}
