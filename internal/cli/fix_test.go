package cli

import (
	"encoding/json"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/study/propose"
	"github.com/ruletrial/ruletrial/internal/testkit/fakemodel"
	"github.com/ruletrial/ruletrial/internal/testkit/gittest"
	"github.com/ruletrial/ruletrial/internal/verdict"
	"github.com/ruletrial/ruletrial/internal/verdict/fix"
)

func (s *scene) proposal(material string) string {
	if s.questions = append(s.questions, material); s.proposer == nil {
		return fakemodel.Propose(material)
	}
	var q propose.Question
	_ = json.NewDecoder(strings.NewReader(material[strings.Index(material, `{"task"`):])).Decode(&q)
	reply, _ := json.Marshal(propose.Reply{Proposals: s.proposer(q)})
	return string(reply)
}

// rewriting proposes each of some texts for the first hunk.
func rewriting(texts ...string) func(propose.Question) []propose.Proposal {
	return func(propose.Question) (all []propose.Proposal) {
		for _, text := range texts {
			all = append(all, propose.Proposal{Hunks: []propose.NewHunk{{Number: 1, Text: text}}})
		}
		return all
	}
}

// blocked is a change to nine rules, which gives some lines these words. Case c0 fails under HARM, and c1 under HURT.
func blocked(words map[int]string, more ...gittest.Files) *scene {
	s := &scene{base: gittest.Files{"AGENTS.md": ruleList(9, nil),
		suitePath: cases("c", 3, "checks: {contains: [good]}")},
		edit: gittest.Files{"AGENTS.md": ruleList(9, words)}}
	for i, files := range more {
		maps.Copy([]gittest.Files{s.base, s.edit}[i], files)
	}
	s.answer = func(a asked) string {
		for end, word := range map[string]string{"0": "HARM", "1": "HURT"} {
			if strings.HasSuffix(a.input, end) && strings.Contains(a.text, word) {
				return a.says("bad")
			}
		}
		return a.says("good")
	}
	return s
}

// threeHunks has one that does harm, between two that do not.
func threeHunks(harm string) map[int]string { return map[int]string{2: "fresh", 5: harm, 8: "novel"} }

// fixRun is a run of fix.
type fixRun struct {
	*report.Fix
	code  int
	views map[string]string
}

func (s *scene) fix(t *testing.T, flags ...string) fixRun {
	t.Helper()
	f := &report.Fix{}
	o := s.ask(t, "fix", f, flags...)
	return fixRun{f, o.code, o.views}
}

// offers requires a proved patch of some kind, and nothing else on stdout.
func (r fixRun) offers(t *testing.T, kind report.CandidateKind) {
	t.Helper()
	if r.code != 0 || r.Patch == nil || r.Patch.Kind != kind {
		t.Fatalf("exit code %d, want a %s:\n%s%s", r.code, kind, r.views["stderr"], r.views["stdout"])
	}
	if r.views["stdout"] != r.Patch.Diff || r.views["fix.patch"] != r.Patch.Diff {
		t.Errorf("stdout or fix.patch is not the patch:\n%s", r.views["stdout"])
	}
}

// endsWith requires a result with no patch, and some words on it.
func (r fixRun) endsWith(t *testing.T, result report.FixResult, code int, says ...string) {
	t.Helper()
	if r.Result != result || r.code != code || r.Patch != nil || r.views["stdout"]+r.views["fix.patch"] != "" {
		t.Errorf("%s with exit code %d, want %s with %d:\n%s%s", r.Result, r.code, result, code, r.views["stderr"],
			r.views["stdout"])
	}
	r.says(t, says...)
}

func (r fixRun) says(t *testing.T, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(strings.Join(strings.Fields(r.views["stderr"]), " "), text) {
			t.Errorf("stderr lacks %q:\n%s", text, r.views["stderr"])
		}
	}
}

func (r fixRun) outcomes() (all []fix.Outcome) {
	for _, p := range r.Proofs {
		all = append(all, p.Outcome)
	}
	return all
}

// apply pipes a run's stdout to git, in the current directory.
func (s *scene) apply(t *testing.T, r fixRun) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "git", "apply")
	cmd.Env, cmd.Stdin = s.repo.Env, strings.NewReader(r.views["stdout"])
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("git apply: %v\n%s\n%s", err, out, r.views["stdout"])
	}
}

func TestFixPrintsAPatchAndWritesOnlyWhenTold(t *testing.T) {
	s := blocked(threeHunks("HARM"))
	checked := s.check(t)
	checked.is(t, verdict.Regression)

	r := s.fix(t)
	r.offers(t, report.Rewrite)
	r.says(t, "rewrites AGENTS.md:5", "c0 recovers", "The proposer saw c0. Held out for the proof: 2 other cases.")
	s.holds(t, "AGENTS.md", ruleList(9, threeHunks("HARM")))
	if r.Usage.CacheHits < checked.Usage.Calls-1 {
		t.Errorf("%d replies came from the cache, and check made %d calls", r.Usage.CacheHits, checked.Usage.Calls)
	}
	for _, view := range []string{"report.md", "report.html"} {
		if !strings.Contains(r.views[view], "Rule 5 is care") {
			t.Errorf("%s lacks the patch", view)
		}
	}
	s.apply(t, r)
	s.holds(t, "AGENTS.md", ruleList(9, threeHunks("care")))

	s.repo.Write(s.edit)
	written := s.fix(t, "--write")
	written.offers(t, report.Rewrite)
	for want, run := range map[string]fixRun{"apply it with `git apply ": r, "Next: Read the edit": written} {
		if run.says(t, want); strings.Count(run.views["stderr"], "Next:") != 1 {
			t.Errorf("more than one next step:\n%s", run.views["stderr"])
		}
	}
	s.holds(t, "AGENTS.md", ruleList(9, threeHunks("care")))
	// The call for a map is rejected in this scene, and so never cached.
	if after := s.check(t); after.code != 0 || after.Usage.Calls > 1 {
		t.Errorf("check exits %d after %d calls:\n%s", after.code, after.Usage.Calls, after.views["stdout"])
	}
}

func TestFixFallsBackToTheRevert(t *testing.T) {
	for name, proposer := range map[string]func(propose.Question) []propose.Proposal{
		"a rewrite that does not help":  rewriting("- HARM, put gently."),
		"one that breaks another case":  rewriting("- HURT instead."),
		"one that only half recovers":   rewriting("- HALF of it."),
		"one that is refused":           rewriting("- Answer task c0 well."),
		"a reply that holds no rewrite": rewriting(),
	} {
		t.Run(name, func(t *testing.T) {
			s := blocked(threeHunks("HARM"))
			answer := s.answer
			s.proposer, s.answer = proposer, func(a asked) string {
				if a.input == "task c0" && strings.Contains(a.text, "HALF") && a.n%2 == 0 {
					return a.says("bad")
				}
				return answer(a)
			}
			s.fix(t, "--write").offers(t, report.Revert)
			s.holds(t, "AGENTS.md", ruleList(9, threeHunks("")))
			s.check(t).is(t, verdict.NoRegressionFound)
		})
	}
}

func TestAProofTakesNoReplyFromTheCache(t *testing.T) {
	s := blocked(threeHunks("HARM"))
	// An answer tells the length of its text, so that of the rewrite has to be like no other.
	s.proposer = rewriting("- Rule 5 is put with a great deal more care.")
	seen := map[string]bool{}
	for range 2 {
		r := s.fix(t)
		r.offers(t, report.Rewrite)
		proof := r.LastProof()
		// No two answers of this model are alike.
		for i, c := range []*report.Comparison{r.Check.Targets[0].Comparison, proof.Recheck.Targets[0].Comparison,
			proof.Recoveries[0].Comparison, proof.Gate.Targets[0].Comparison} {
			for _, rc := range c.Cases {
				for _, trial := range rc.Trials {
					for _, answer := range trial.Answers {
						if i >= 2 && seen[answer] {
							t.Fatalf("the proof has an earlier answer: %s", answer)
						}
						seen[answer] = true
					}
				}
			}
		}
	}
}

func TestARewriteThatWasLuckyInTheScreeningFailsItsProof(t *testing.T) {
	s := blocked(threeHunks("HARM"))
	answer := s.answer
	s.proposer, s.answer = rewriting("- HARM, with LUCK."), func(a asked) string {
		if strings.Contains(a.text, "LUCK") && a.n <= 6 {
			return a.says("good")
		}
		return answer(a)
	}
	r := s.fix(t)
	if r.offers(t, report.Revert); !slices.Equal(r.outcomes(), []fix.Outcome{fix.Unconfirmed, fix.Proved}) {
		t.Errorf("the proofs ended %v", r.outcomes())
	}
}

func TestFixClaimsNothingWhereNothingHelps(t *testing.T) {
	s := blocked(threeHunks("HARM"))
	s.check(t).is(t, verdict.Regression)
	// Whatever the check saw was chance: from now on the texts do alike.
	s.answer = func(a asked) string { return a.says("good") }
	r := s.fix(t, "--write")
	r.endsWith(t, report.NotProved, 3, "not confirmed better", "Nothing was written")
	if s.holds(t, "AGENTS.md", ruleList(9, threeHunks("HARM"))); len(r.Proofs) > fix.MostProofs {
		t.Errorf("%d proofs", len(r.Proofs))
	}
}
