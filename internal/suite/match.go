package suite

import (
	"context"
	"fmt"
	"regexp"
	"time"

	"github.com/dlclark/regexp2"
	"github.com/itchyny/gojq"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// checkTimeout ends a jq predicate or a backtracking pattern, which then fails.
const checkTimeout = 2 * time.Second

// maxExpression is the most bytes in one pattern or predicate.
const maxExpression = 16 << 10

var errLongExpression = fmt.Errorf("longer than the limit of %d KiB", maxExpression>>10)

// fold removes the differences of letter case, and of how an accent is encoded.
func fold(s string) string { return norm.NFC.String(cases.Fold().String(s)) }

// compileRegex prefers Go's engine, which takes linear time. Suites written for
// JavaScript and Python also use lookaround and backreferences, which need the other.
func compileRegex(pattern string) (func(string) (bool, error), error) {
	if len(pattern) > maxExpression {
		return nil, errLongExpression
	}
	linear, err := regexp.Compile(pattern)
	if err == nil {
		return func(s string) (bool, error) { return linear.MatchString(s), nil }, nil
	}
	backtracking, err := regexp2.Compile(pattern, regexp2.RE2)
	if err != nil {
		return nil, err
	}
	backtracking.MatchTimeout = checkTimeout
	return backtracking.MatchString, nil
}

func matchRegex(pattern, answer string) (bool, error) {
	match, err := compileRegex(pattern)
	if err != nil {
		return false, err
	}
	return match(answer)
}

// compileJQ gives a predicate no environment, modules, inputs or clock, so that its
// result depends on the answer alone.
func compileJQ(predicate string) (*gojq.Code, error) {
	if len(predicate) > maxExpression {
		return nil, errLongExpression
	}
	query, err := gojq.Parse(predicate)
	if err != nil {
		return nil, err
	}
	noClock, err := gojq.Parse(`def now: error("no clock"); .`)
	if err != nil {
		return nil, err
	}
	query.FuncDefs = append(noClock.FuncDefs, query.FuncDefs...)
	return gojq.Compile(query)
}

// satisfiesJQ reports whether the predicate yields something, and nothing false, null or failed.
func satisfiesJQ(predicate string, value any) bool {
	code, err := compileJQ(predicate)
	if err != nil {
		return false
	}
	ctx, cancel := context.WithTimeout(context.Background(), checkTimeout)
	defer cancel()
	outputs := code.RunWithContext(ctx, value)
	for yielded := false; ; yielded = true {
		output, more := outputs.Next()
		if !more {
			return yielded
		}
		if _, failed := output.(error); failed || output == nil || output == false {
			return false
		}
	}
}
