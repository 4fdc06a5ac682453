package suite

import (
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/document"
)

// The names that Agent Skills suites use for each part of a case.
var (
	inputKeys     = []string{"prompt", "question", "task", "query", "input", "user_prompt", "user_message", "user_input"}
	referenceKeys = []string{"expected_output", "ground_truth", "expected", "expected_outcome", "expected_result",
		"expected_answer", "expected_response"}
	criteriaKeys = []string{"assertions", "expectations", "expected_behavior", "expected_behaviors", "expected_behaviour",
		"criteria", "success_criteria", "rubric", "checks", "must", "must_include"}
	forbiddenKeys = []string{"must_not", "must_not_include", "should_not", "forbidden", "forbidden_behaviors", "anti_patterns"}
	triggerKeys   = []string{"should_trigger", "shouldTrigger"}
)

func hasExpectation(n *document.Node) bool {
	return n.Has(referenceKeys...) || n.Has(criteriaKeys...) || n.Has(forbiddenKeys...) || n.Has(triggerKeys...)
}

// readSkillEvals reads evals.json and trigger sets, which real files mix.
func (l *loader) readSkillEvals(root *document.Node) error {
	l.suite.SkillName = root.Get("skill_name", "skill", "skillName").Text()
	lists := triggerLists(root)
	for _, n := range entriesOf(root) {
		if n == root && len(lists) > 0 {
			continue
		}
		if err := l.readEval(n); err != nil {
			return err
		}
	}
	for _, list := range lists {
		for _, n := range list.Value.Items() {
			if err := l.addTrigger(n, !isNegative(list.Key)); err != nil {
				return err
			}
		}
	}
	l.suite.Format = TriggerSet
	if len(l.suite.Cases) == 0 || slices.ContainsFunc(l.suite.Cases, func(c Case) bool { return !c.IsTrigger() }) {
		l.suite.Format = SkillEvals
	}
	return nil
}

// triggerLists finds trigger sets of the form {should_trigger: [...], should_not_trigger: [...]}.
func triggerLists(root *document.Node) []document.Field {
	var lists []document.Field
	for _, owner := range []*document.Node{root, root.Get(listKeys...)} {
		for _, f := range owner.Fields() {
			if (f.Key == "should_trigger" || f.Key == "should_not_trigger") && f.Value.Kind() == document.List {
				lists = append(lists, f)
			}
		}
	}
	return lists
}

// startCase reads what trigger cases and answer cases have in common.
func (l *loader) startCase(n *document.Node) Case {
	input := n.Text()
	for _, key := range inputKeys {
		if isBlank(input) {
			input = plain(n.Get(key))
		}
	}
	return Case{ID: l.newID(n.Get("id", "eval_id", "name", "eval_name").Text(), input), Input: input}
}

func (l *loader) addTrigger(n *document.Node, should bool) error {
	c := l.startCase(n)
	if should {
		c.Checks.Triggers = []string{}
	} else {
		c.Checks.NotTriggers = []string{}
	}
	return l.add(l.at(n), c)
}

func (l *loader) readEval(n *document.Node) error {
	flag := n.Get(triggerKeys...)
	should, isFlag := truth(flag)
	describesAnswer := len(n.Get(criteriaKeys...).Items()) > 0 || !isBlank(plain(n.Get(referenceKeys...)))
	// A request that should not load the skill says nothing about answers under it.
	if isFlag && (!should || !describesAnswer || n.Has("query")) {
		return l.addTrigger(n, should)
	}
	c := l.startCase(n)
	if flag != nil && !isFlag && !describesAnswer {
		l.warn(l.at(flag), CaseLeftOut, "case %q is left out: should_trigger is %.40q, not true or false", c.ID, plain(flag))
		return nil
	}
	c.Context = plain(n.Get("context"))
	c.Criteria = l.evalCriteria(&c, n)
	if err := l.attach(&c, n.Get("files", "input_files")); err != nil {
		return err
	}
	return l.add(l.at(n), c)
}

// truth reads a flag as JSON, YAML and spreadsheets write it.
func truth(n *document.Node) (value, ok bool) {
	word := strings.ToLower(strings.TrimSpace(n.Text()))
	value = slices.Contains([]string{"true", "yes", "1"}, word)
	return value, value || slices.Contains([]string{"false", "no", "0"}, word)
}

// evalCriteria returns the text for the judge, and adds to c the assertions that are checks.
func (l *loader) evalCriteria(c *Case, n *document.Node) string {
	section := func(heading string, keys []string, read func(*document.Node) string) string {
		var lines []string
		for _, key := range keys {
			for _, item := range n.Get(key).Items() {
				if line := read(item); !isBlank(line) {
					lines = append(lines, line)
				}
			}
		}
		if len(lines) == 0 {
			return ""
		}
		return heading + "\n- " + strings.Join(lines, "\n- ")
	}
	return paragraphs(
		section("What success looks like (a description, not text to match):", referenceKeys, plain),
		section("A good answer meets these:", criteriaKeys, func(item *document.Node) string { return l.readAssertion(c, item) }),
		section("A good answer does none of these:", forbiddenKeys, describe))
}
