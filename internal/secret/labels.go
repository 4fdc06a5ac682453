package secret

import (
	"regexp"
	"slices"
	"strings"
)

// Labelled returns the values that a text assigns to names such as DB_PASSWORD, where they are distinctive enough
// to remove from any other text. It is fast enough for all of a transcript, as Clean is not.
func Labelled(text string) (values []string) {
	for _, s := range byLabels(text) {
		if value := text[s.start:s.end]; distinctive(value) {
			values = append(values, value)
		}
	}
	return values
}

// A label is what a name says of its value.
type label int

const (
	harmless label = iota
	// A token looks random, while a password may be any word.
	token
	password
	// A header's value runs to the end of its line.
	header
)

var endings = map[label][]string{
	password: {"password", "passwd", "passphrase", "_pass", "_pwd", "secret", "secretkey", "secret_key"},
	token: {"token", "credential", "credentials", "_auth", "apikey", "api_key", "accesskey", "access_key", "privatekey",
		"private_key", "accountkey", "signing_key", "encryption_key", "key_base", "key_data"},
	header: {"authorization", "cookie"},
}

func labelOf(name string) label {
	lower := "_" + strings.ReplaceAll(strings.ToLower(name), "-", "_")
	for _, l := range []label{token, password, header} {
		if slices.ContainsFunc(endings[l], func(end string) bool { return strings.HasSuffix(lower, end) }) &&
			name != "PWD" && name != "PASS" {
			return l
		}
	}
	if name == strings.ToUpper(name) && slices.ContainsFunc([]string{"_key_", "_token_", "_secret_", "_password_"},
		func(word string) bool { return strings.Contains(lower+"_", word) }) {
		return token
	}
	return harmless
}

func inName(c byte) bool {
	return c == '_' || c == '-' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// lastName returns the name with which a text ends.
func lastName(text string) string {
	start := len(text)
	for start > 0 && len(text)-start < 64 && inName(text[start-1]) {
		start--
	}
	return text[start:]
}

// byLabels finds the values after "name=" and "name:", in the spellings of shells, settings, JSON and headers.
func byLabels(text string) (found []span) {
	for at := 0; at < len(text); at++ {
		if text[at] != '=' && text[at] != ':' {
			continue
		}
		end := len(strings.TrimRight(text[:at], " \t\"'\\]"))
		name := lastName(text[:end])
		if len(name) < 3 {
			continue
		}
		// "Access key" is one name.
		if before, ok := strings.CutSuffix(text[:end-len(name)], " "); ok && (name == "key" || name == "Key") {
			name = lastName(before) + "_" + name
		}
		if l := labelOf(name); l != harmless {
			variable := text[at] == '=' && end == at && name == strings.ToUpper(name)
			if s, ok := valueAt(text, at+1, l, variable); ok {
				found, at = append(found, s), s.end-1
			}
		}
	}
	return found
}

var (
	opening = regexp.MustCompile(`^[=>]?[ \t]*(\\*["'\x60])?(?i:(?:bearer|basic|token) +)?`)
	// reference is a value that stands for a secret, or says where one is.
	reference = regexp.MustCompile(`^(?:\$(?:[{(]|[A-Z_][A-Z0-9_]*$|[a-z_]+$)|%\w+%$|\{[{\w]|<.*>|\[redacted|` +
		`\*+$|\.\.\.|https?://[^@]*$|[~.]*/[a-z0-9_./-]*$|/Users/|\d{1,5}$|` +
		`(?i:true|false|null|none|nil|undefined|string|bool|boolean|text|bytes|required|optional|await|self|this|` +
		`read|write|inherit)$)`)
	expression = regexp.MustCompile(`^[&*!:]*[A-Za-z_][\w.:]*[(\[<]|^[A-Za-z_]+\d*(?:\??\.[A-Za-z_]+\d*)+$`)
)

func literal(value string) bool { return !reference.MatchString(value) }

// code reports whether a value that has no quotes is a call or a field.
func code(value string) bool { return expression.MatchString(value) }

// valueAt returns the value that starts at a place, and whether it is a secret. A variable's is never code.
func valueAt(text string, start int, l label, variable bool) (span, bool) {
	line := text[start:min(start+4096, len(text))]
	line, _, _ = strings.Cut(line, "\n")
	open := opening.FindStringSubmatch(line)
	rest, quote := line[len(open[0]):], open[1]
	ends := " \t\r\"'`\\,;&)}"
	if l == header {
		ends = "\r\"'`\\"
	} else if variable {
		ends = " \t\r\"'`\\"
	}
	value := rest
	if quote != "" {
		value, _, _ = strings.Cut(rest, quote)
	} else if i := strings.IndexAny(rest, ends); i >= 0 {
		value = rest[:i]
	}
	if quote == "" {
		value = strings.TrimRight(value, ".,;")
	}
	s := span{start + len(open[0]), start + len(open[0]) + len(value)}
	switch {
	case len(value) < 4 || !literal(value):
		return s, false
	case variable || quote != "":
		sentence := strings.Contains(value, " ") && !slices.ContainsFunc(strings.Fields(value), mixed)
		return s, l == password || len(value) >= 8 && (l == header || !sentence)
	case code(value):
		return s, false
	case l == password && !mixed(value):
		// A word is a name in code, or starts a sentence, unless it ends the line or a setting of a URL.
		after := strings.TrimSpace(rest[len(value):])
		return s, after == "" || after[0] == '#' || open[0] == "" && after[0] != ',' && after[0] != ')'
	case mixed(value):
		return s, l == password || len(value) >= 8
	case l == header:
		scheme := strings.Trim(open[0], "=> \t") != ""
		return s, (len(value) >= 16 || scheme && len(value) >= 8) && !strings.Contains(value, " ")
	}
	// So long a name in code would have capitals or underscores.
	return s, len(value) >= 20 && strings.Trim(value, "abcdefghijklmnopqrstuvwxyz-") == ""
}
