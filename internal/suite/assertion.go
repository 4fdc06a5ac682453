package suite

import (
	"cmp"
	"errors"
	"path"
	"regexp"
	"strings"

	"github.com/ruletrial/ruletrial/internal/document"
)

var (
	negativeType = regexp.MustCompile(`(?:^|_)(?:not|no|never|absent|absence|negative|` +
		`excludes?|forbid|forbidden|lacks)(?:_|$)`)
	// Types that look at what the agent did, which an answer does not show.
	actionType  = regexp.MustCompile(`(?:^|_)(?:files?|dir|tools?|command|script|exit|bash|shell|skill)(?:_|$)`)
	countType   = regexp.MustCompile(`count|occurrence|^m(?:in|ax)_`)
	literalType = regexp.MustCompile(`^(?:(?:output|response|text|content|must|does|` +
		`should|not)_)*i?(?:contains?|includes?)(?:_text|_string)?(?:_any|_all)?$`)
	fileType   = regexp.MustCompile(`^file_(?:not_|does_not_)?(exists?|contains?|match(?:es)?|regex)$`)
	regexType  = regexp.MustCompile(`regex|pattern|matches`)
	operandKey = regexp.MustCompile(`^(?:values?|terms|keywords|patterns?|path|file|` +
		`expected|check|description|min|max|count|negate)$`)
	wordBreak = regexp.MustCompile(`([a-z])([A-Z])|[- ]`)
)

func isNegative(kind string) bool { return negativeType.MatchString(kind) }

// readAssertion returns one assertion of an evals.json as a line for the judge, or
// adds it to the checks and returns "".
func (e *entry) readAssertion(n *document.Node) string {
	if n.Kind() != document.Object {
		return plain(n)
	}
	kind := snakeCase(n.Get("type", "kind").Text())
	pattern, values := n.Get("pattern", "regex"), n.Get("value", "values", "terms")
	if pattern == nil && regexType.MatchString(kind) {
		pattern = values
	}
	flipped, _ := truth(n.Get("negate"))
	negated := isNegative(kind) != flipped
	check, name, sentence := value{n, e.l.name}, cmp.Or(kind, "pattern"), pick(statement(n) == "", "", describe(n))
	var err error
	switch {
	case fileType.MatchString(kind):
		e.readFileAssertion(kind, check, negated)
		return sentence
	case actionType.MatchString(kind) || n.Get("path", "file") != nil:
		e.actionCheck(name, check)
		return sentence
	case pattern.Text() != "" && countType.MatchString(kind):
		err = errors.New("matches are not counted here")
	case pattern.Text() != "":
		err = e.Checks.add(pick(negated, NotRegex, Regex), regexFlags(n)+pattern.Text())
	case literalType.MatchString(kind) && len(scalars(values)) > 0:
		// Runners differ on whether case matters, so where the file does not say, the reading that blocks less is taken.
		ignore, stated := ignoresCase(n)
		err = e.Checks.addSubstrings(scalars(values),
			substrings{negated: negated, ignoreCase: pick(stated, ignore, !negated),
				anyOf: strings.HasSuffix(kind, "_any") || negated && !strings.HasSuffix(kind, "_all")})
	default:
		return describe(n)
	}
	if err == nil {
		return ""
	}
	e.skip(check, name, err.Error())
	return sentence
}

func (e *entry) readFileAssertion(kind string, check value, negated bool) {
	test, operand := fileType.FindStringSubmatch(kind)[1], check.get("value", "values")
	isExistence := strings.HasPrefix(test, "exist")
	ref := cmp.Or(check.Get("path", "file"), pick(isExistence, check.Get("value", "pattern"), nil)).Text()
	ignore, _ := ignoresCase(check.Node)
	switch pattern := check.get("pattern", "regex"); {
	case ref == "":
		e.skip(check, kind, "it names no file")
	case strings.HasPrefix(path.Clean(slashes(ref)), "outputs/") && !strings.Contains(e.Input+e.Context, "outputs"):
		e.skip(check, kind, "only the suite's own runner tells the agent to write under outputs/")
	case isExistence:
		e.expectFile(kind, check, pick(negated, FileNotExists, FileExists), ref, "")
	case pattern.Node == nil && strings.HasPrefix(test, "contain"):
		for _, text := range e.operands(kind, operand) {
			if ignore {
				e.expectFile(kind, check, pick(negated, FileNotMatches, FileMatches), ref, "(?i)"+regexp.QuoteMeta(text))
			} else {
				e.expectFile(kind, check, pick(negated, FileNotContains, FileContains), ref, text)
			}
		}
	default:
		for _, text := range e.operands(kind, pick(pattern.Node == nil, operand, pattern)) {
			e.expectFile(kind, check, pick(negated, FileNotMatches, FileMatches), ref, regexFlags(check.Node)+text)
		}
	}
}

func ignoresCase(n *document.Node) (ignore, stated bool) {
	if sensitive, stated := truth(n.Get("case_sensitive", "caseSensitive")); stated {
		return !sensitive, true
	}
	if strings.Contains(n.Get("flags").Text(), "i") || strings.Contains(n.Get("type").Text(), "icontains") {
		return true, true
	}
	return truth(n.Get("case_insensitive", "ignore_case", "ignoreCase"))
}

func regexFlags(n *document.Node) string {
	ignore, _ := ignoresCase(n)
	flags := pick(ignore, "i", "")
	if given := n.Get("flags").Text(); strings.Trim(given, "gimsu") == "" {
		flags += pick(strings.Contains(given, "m"), "m", "") + pick(strings.Contains(given, "s"), "s", "")
	}
	return pick(flags == "", "", "(?"+flags+")")
}

// statement returns the sentence in an assertion, if it has one.
func statement(n *document.Node) string {
	for _, key := range []string{"text", "description", "check", "assertion", "criterion",
		"criteria", "expectation", "statement", "rubric"} {
		if sentence := n.Get(key).Text(); !isBlank(sentence) {
			return sentence
		}
	}
	return ""
}

// describe writes an assertion for the judge: its sentence, and whatever else gives that its meaning.
func describe(n *document.Node) string {
	if n.Kind() != document.Object {
		return plain(n)
	}
	sentence := statement(n)
	var details []string
	for _, f := range sortedFields(n) {
		value := plain(f.Value)
		// Beside a sentence, only the fields that it may lean on are worth the judge's time.
		telling := operandKey.MatchString(f.Key) || f.Key == "type" && isNegative(snakeCase(value))
		if (telling || sentence == "" && f.Key != "id") && !isBlank(value) && value != sentence {
			details = append(details, f.Key+": "+value)
		}
	}
	if sentence == "" || len(details) == 0 {
		return sentence + strings.Join(details, "; ")
	}
	return sentence + " (" + strings.Join(details, "; ") + ")"
}

// substrings is a test for all of several texts or for any of them, or its negation.
type substrings struct{ negated, anyOf, ignoreCase bool }

// addSubstrings uses plain checks where they can say it, and a pattern otherwise.
func (c *Checks) addSubstrings(values []string, test substrings) error {
	if len(values) == 1 || test.anyOf == test.negated {
		kind := pick(test.ignoreCase, pick(test.negated, NotIContains, IContains),
			pick(test.negated, NotContains, Contains))
		list := c.values(kind)
		*list = append(*list, values...)
		return nil
	}
	quoted := make([]string, len(values))
	for i, v := range values {
		quoted[i] = regexp.QuoteMeta(v)
	}
	flags := pick(test.ignoreCase, "(?i)", "")
	if test.anyOf {
		return c.add(Regex, flags+strings.Join(quoted, "|"))
	}
	return c.add(NotRegex, flags+`(?s)\A(?=.*`+strings.Join(quoted, ")(?=.*")+")")
}
