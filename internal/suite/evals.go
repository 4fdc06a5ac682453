package suite

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/document"
)

// The names that Agent Skills suites use for each part of a case. Every runner has
// its own, so the fields for the judge are known by how they are worded.
var (
	inputKeys = []string{"prompt", "question", "task", "query", "input", "user_prompt",
		"user_message", "user_input", "request", "user_request"}

	referenceKey = regexp.MustCompile(`^(?:ground_truth|expected|expected_(?:output|outcome|result|answer|response)s?)$`)
	forbiddenKey = regexp.MustCompile(`^(?:(?:must|should)_(?:not|never|avoid)|forbidden|` +
		`anti_(?:patterns|expectations|assertions)|` +
		`negative_(?:expectations|assertions)|not_expected|unexpected|expected_(?:not|absent))(?:_|$)`)
	criteriaKey = regexp.MustCompile(`^(?:expect(?:s|ed|ations?)?|must|should|scorers|` +
		`graders)(?:_|$)|(?:^|_)(?:assertions?|criteria|rubric|checks)$`)
	failureKey = regexp.MustCompile(`^(?:(?:hard_|auto_|critical_)?fail(?:ure)?s?(?:_(?:if|` +
		`when|criteria|conditions?|signals?|modes?|indicators?))?|` +
		`(?:negative|anti|rejection)_criteria|red_flags|avoid|(?:prohibited|disallowed)(?:_.*)?)$`)
	// Fields that say what an agent loads, which is settled before the answer.
	routingKey = regexp.MustCompile(`trigger|activat|_(?:skill|script)s?$`)
	sharedKey  = regexp.MustCompile(`^(?:global|default|shared|common)`)
	// Fields that a request may lean on. They can also hold the answer, or a path that only their runner resolves.
	materialKey = regexp.MustCompile(`^(?:fixtures?|evidence|attachments|inputs|` +
		`(?:workspace|fixture|setup|context)_files|` +
		`(?:conversation_|chat_)?history|conversation|messages)$`)
	turnsKey = regexp.MustCompile(`^(?:turns|follow_?ups?)$`)
)

// role is what a field of a case tells the judge.
type role int

const (
	noRole role = iota
	reference
	required
	forbidden
)

func roleOf(f document.Field) role {
	switch key := snakeCase(f.Key); {
	case routingKey.MatchString(key):
		return noRole
	case referenceKey.MatchString(key):
		return reference
	// As a number or a flag, "fail" is the result of a run.
	case forbiddenKey.MatchString(key), failureKey.MatchString(key) && isWorded(f.Value):
		return forbidden
	case criteriaKey.MatchString(key):
		return required
	default:
		return noRole
	}
}

func hasExpectation(n *document.Node) bool {
	return slices.ContainsFunc(n.Fields(), isExpectation)
}

func isExpectation(f document.Field) bool {
	return roleOf(f) != noRole || triggerKey.MatchString(snakeCase(f.Key)) || namesExpectedSkill(f)
}

func describesAnswer(n *document.Node, except string) bool {
	return slices.ContainsFunc(n.Fields(), func(f document.Field) bool {
		return f.Key != except && roleOf(f) != noRole &&
			slices.ContainsFunc(f.Value.Items(), func(item *document.Node) bool { return !isBlank(plain(item)) })
	})
}

// readSkillEvals reads evals.json and trigger sets, which real files mix.
func (l *loader) readSkillEvals(root *document.Node) error {
	if list := root.Get("evals"); list != nil && list.Kind() != document.List && len(triggerLists(root)) == 0 {
		return l.fail(l.at(list), `write it as "evals": [{"id": 1, "prompt": "...", "expected_output": "..."}]`,
			`"evals" is %s, not a list`, list.Kind())
	}
	lists := triggerLists(root)
	l.reportSharedCriteria(root)
	if !hasInput(root) {
		l.reportOtherPrompts(root.Without(listFields(root, lists)...))
	}
	for _, n := range entriesOf(root) {
		if n == root && len(lists) > 0 {
			continue
		}
		if err := l.readEval(n); err != nil {
			return err
		}
	}
	for _, list := range lists {
		if list.skill != "" && list.skill != path.Base(l.skillDir()) && list.skill != l.suite.SkillName {
			l.leaveOutAll(place{l.name, list.Line}, list.skill, len(list.Value.Items()),
				"that is not the name of the suite's skill")
			continue
		}
		for _, n := range list.Value.Items() {
			e, should := l.startEntry(n), !isNegative(snakeCase(list.Key))
			e.expectPick(should)
			if err := e.addEval(n, should); err != nil {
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

// listFields returns the keys of a file's top level whose lists are read.
func listFields(root *document.Node, lists []triggerList) []string {
	var keys []string
	for _, f := range root.Fields() {
		if f.Value.Kind() == document.List && slices.Contains(listKeys, f.Key) {
			keys = append(keys, f.Key)
		}
	}
	for _, list := range lists {
		keys = append(keys, list.top)
	}
	return keys
}

func skillName(root *document.Node) string {
	return root.Get("skill_name", "skill", "skillName").Text()
}

// reportSharedCriteria names criteria beside the list. Only the suite's own runner knows which cases they bind.
func (l *loader) reportSharedCriteria(root *document.Node) {
	isCriteria := func(f document.Field) bool { return roleOf(f) != noRole && isWorded(f.Value) }
	for _, f := range root.Fields() {
		if !hasInput(root) &&
			(isCriteria(f) || sharedKey.MatchString(f.Key) && slices.ContainsFunc(f.Value.Fields(), isCriteria)) {
			l.skipCheck(place{l.name, f.Line}, "", f.Key, "only the criteria within a case are read")
		}
	}
}

// startEntry reads what trigger cases and answer cases have in common.
func (l *loader) startEntry(n *document.Node) *entry {
	input := n.Text()
	for _, key := range inputKeys {
		if isBlank(input) {
			input = plain(n.Get(key))
		}
	}
	if messages := userMessages(n.Get("turns")); isBlank(input) && messages != nil {
		input = messages[0]
	}
	return l.newEntry(value{n, l.name}, n.Get("id", "eval_id", "name", "eval_name").Text(), input)
}

func (l *loader) readEval(n *document.Node) error {
	e := l.startEntry(n)
	if nested := countPrompts("", pick(isBlank(e.Input), n, nil)); nested > 1 && !n.Has("turns", "messages") {
		l.leaveOutAll(e.at, e.ID, nested, "a list within an entry is not read")
		return nil
	}
	flag := l.triggerFlag(n)
	should, isFlag := triggerValue(flag.Value)
	skills, namesSkill := expectedSkills(n)
	switch {
	case isFlag && (!should || len(skills) == 0):
		e.expectPick(should)
	case namesSkill:
		should = len(skills) > 0
		e.expectPick(should, skills...)
	case flag.Value != nil && !describesAnswer(n, flag.Key):
		l.leaveOut(l.at(flag.Value), e.ID, fmt.Sprintf("%.40s is %.40q, not true or false", flag.Key, plain(flag.Value)))
		return nil
	}
	return e.addEval(pick(isFlag, n.Without(flag.Key), n), should || snakeCase(flag.Key) == "expect_activation")
}

// addEval adds an entry whose pick has been read. With loaded, its answer is tried under the skill too.
func (e *entry) addEval(n *document.Node, loaded bool) error {
	testsPick := e.wanted != nil || e.unwanted != nil
	var reason string
	switch {
	case testsPick && !describesAnswer(n, ""):
	case testsPick && !loaded:
		reason = errNotLoaded.Error()
	case testsPick && n.Has("query") && e.l.namedAsTriggerSet():
		reason = "a trigger set tests only the pick"
	default:
		if err := e.readAnswer(n, e.readAssertion); err != nil {
			return err
		}
	}
	for _, f := range n.Fields() {
		if reason != "" && roleOf(f) != noRole && isWorded(f.Value) {
			e.skip(value{f.Value, e.l.name}, f.Key, reason)
		}
	}
	return e.add()
}

// readAnswer reads the context and the criteria of an entry. The function reads one assertion.
func (e *entry) readAnswer(n *document.Node, assertion func(*document.Node) string) error {
	e.Context = paragraphs(plain(n.Get("context")), n.Get("setup").Text())
	for _, f := range n.Fields() {
		if key := snakeCase(f.Key); turnsKey.MatchString(key) {
			e.readTurns(f.Key, value{f.Value, e.l.name})
		} else if materialKey.MatchString(key) || f.Key == "setup" && !f.Value.IsScalar() {
			e.actionSetup(f.Key, value{f.Value, e.l.name})
		}
	}
	e.needsShell = e.needsShell || isWorded(n.Get("expected_script"))
	e.Criteria = evalCriteria(n, assertion)
	return e.l.attach(&e.Case, n.Get("files", "input_files"))
}

// evalCriteria returns the text for the judge. An assertion that became a check gives no line.
func evalCriteria(n *document.Node, assertion func(*document.Node) string) string {
	lines := map[role][]string{}
	for _, f := range sortedFields(n) {
		r := roleOf(f)
		if r == noRole {
			continue
		}
		for _, item := range f.Value.Items() {
			var line string
			switch r {
			case required:
				line = assertion(item)
			case forbidden:
				line = describe(item)
			default:
				line = plain(item)
			}
			if r != reference && !plainKey.MatchString(f.Key) && !isBlank(line) {
				line = fmt.Sprintf("%.40s: %s", f.Key, line)
			}
			if !isBlank(line) {
				lines[r] = append(lines[r], line)
			}
		}
	}
	section := func(heading string, r role) string {
		return pick(len(lines[r]) == 0, "", heading+"\n- "+strings.Join(lines[r], "\n- "))
	}
	return paragraphs(
		section("What success looks like (a description, not text to match):", reference),
		section("A good answer meets these:", required),
		section("A good answer does none of these:", forbidden))
}

// plainKey matches the fields whose entries make sense without the field's name, unlike those of expected_keywords.
var plainKey = regexp.MustCompile(`(?:assertions?|expectations?|behaviou?rs?|criteria|` +
	`rubric|checks|scorers|graders|must|must_not|should|should_not)$`)
