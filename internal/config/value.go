package config

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/words"
)

// value is a kind of setting, bound to a field. A text that is refused leaves the field as it
// was, and gives a diagnostic that wraps [strconv.ErrRange] if it is a number of the right form.
type value struct {
	placeholder string
	set         func(name, text string) error
}

func text(field *string, placeholder string) value {
	return value{placeholder, func(_, text string) error {
		*field = text
		return nil
	}}
}

// parsed is a value that parse reads. What and remedy describe a valid one.
func parsed[T any](field *T, placeholder, what, remedy string, parse func(string) (T, error)) value {
	return value{placeholder, func(name, text string) error {
		v, err := parse(strings.TrimSpace(text))
		if err != nil {
			return &diag.Diagnostic{Message: fmt.Sprintf("%s is %.40q, not %s", name, text, what), Hint: remedy, Err: err}
		}
		*field = v
		return nil
	}}
}

// within passes on a parser's result, and refuses a number outside the range. NaN is in none.
func within[T int64 | float64](v T, err error, low, high T) (T, error) {
	if inRange := low <= v && v <= high; err == nil && !inRange {
		err = strconv.ErrRange
	}
	return v, err
}

// parseInteger reads 010 as ten, and takes Go's other spellings too.
func parseInteger(text string) (int64, error) {
	if n, err := strconv.ParseInt(text, 10, 64); !errors.Is(err, strconv.ErrSyntax) {
		return n, err
	}
	return strconv.ParseInt(text, 0, 64)
}

func parseFloat(text string, low, high float64) (float64, error) {
	v, err := strconv.ParseFloat(text, 64)
	return within(v, err, low, high)
}

func integer(field *int64) value {
	return parsed(field, "N", "a whole number", "give a whole number of at most 18 digits", parseInteger)
}

func count(field *int, limit int64) value {
	what := fmt.Sprintf("a whole number from 1 to %d", limit)
	return parsed(field, "N", what, "give "+what+", in digits only", func(text string) (int, error) {
		n, err := parseInteger(text)
		n, err = within(n, err, 1, limit)
		return int(n), err
	})
}

func share(field *float64) value {
	return parsed(field, "SHARE", "a number between 0 and 1", "give a share above 0 and below 1, such as 0.05",
		func(text string) (float64, error) { return parseFloat(text, 1e-9, math.Nextafter(1, 0)) })
}

// rate is a share up to 1, which may be written as a percentage.
func rate(field *float64) value {
	return parsed(field, "RATE", "a rate", "give a share from 0 to 1, such as 0.9, or a percentage, such as 90%",
		func(text string) (float64, error) {
			if number, ok := strings.CutSuffix(text, "%"); ok {
				text = strings.TrimSpace(number) + "e-2"
			}
			return parseFloat(text, 0, 1)
		})
}

// lines is a list that each use of its flag adds to. An input has an element on each line.
func lines(field *[]string, placeholder string) value {
	return value{placeholder, func(name, text string) error {
		if strings.TrimSpace(text) == "" {
			return diag.Hint(fmt.Errorf("%s is empty", name), "give an id or a glob, or leave it out")
		}
		for line := range strings.Lines(text) {
			if line = strings.TrimSpace(line); line != "" {
				*field = append(*field, line)
			}
		}
		return nil
	}}
}

func temperature(field **float64) value {
	return parsed(field, "T", "a temperature", "give a number from 0 to 2", func(text string) (*float64, error) {
		t, err := parseFloat(text, 0, 2)
		return &t, err
	})
}

func duration(field *time.Duration) value {
	const remedy = "give a number of seconds above 0, or a duration such as 2m"
	return parsed(field, "SECONDS", "a time limit", remedy, func(text string) (time.Duration, error) {
		for _, unit := range []string{"", "s"} {
			if d, err := time.ParseDuration(text + unit); err == nil {
				text = fmt.Sprint(d.Seconds())
			}
		}
		seconds, err := parseFloat(text, 1e-9, math.MaxInt64/1_000_000_000)
		return time.Duration(math.Round(seconds * 1e9)), err
	})
}

func boolean(field *bool) value {
	return parsed(field, "bool", "true or false", "give true or false", strconv.ParseBool)
}

func oneOf[T ~string](field *T, choices ...T) value {
	var names []string
	for _, choice := range choices {
		names = append(names, string(choice))
	}
	return value{strings.Join(names, "|"), func(name, text string) error {
		choice := T(strings.ToLower(strings.TrimSpace(text)))
		if !slices.Contains(choices, choice) {
			return diag.Hint(fmt.Errorf("unknown %s %.40q", name, text), "the choices are %s", words.Enumerate(names))
		}
		*field = choice
		return nil
	}}
}

var canFail = []string{"incomplete", "regression", "failed_checks", "not_evaluated", "inconclusive",
	"insufficient_data", "no_regression_found"}

func verdicts(field *[]VerdictName) value {
	return value{"LIST", func(name, text string) error {
		list, items := []VerdictName{}, strings.Split(text, ",")
		for _, item := range items {
			switch word := strings.ToLower(strings.TrimSpace(item)); {
			case slices.Contains(canFail, word):
				list = append(list, VerdictName(word))
			case word != "none" && text != "":
				return diag.Hint(fmt.Errorf("%s: %.40q is not a verdict that can fail", name, strings.TrimSpace(item)),
					"give none, or a comma list of %s", words.Enumerate(canFail))
			case len(items) > 1 || text == "":
				return diag.Hint(fmt.Errorf("%s is either none or a list of verdicts", name),
					`write "%s: none" for a gate that never fails`, name)
			}
		}
		*field = list
		return nil
	}}
}
