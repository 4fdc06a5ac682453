package suite

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Digest returns a report's suite_sha256 for these cases.
func Digest(cases []Case) string {
	hash := sha256.New()
	w := bufio.NewWriter(hash)
	writeSequence(w, "[]", cases, func(c Case) {
		value, _ := decodeJSON(jsonText(c))
		writePython(w, value)
	})
	_ = w.Flush() // Writing to a hash cannot fail.
	return hex.EncodeToString(hash.Sum(nil))
}

// writePython writes what Python's json.dumps(v, sort_keys=True, ensure_ascii=False) gives.
// Numbers stay as written, since the suites of the Python tool have none.
func writePython(w *bufio.Writer, v any) {
	switch v := v.(type) {
	case map[string]any:
		writeSequence(w, "{}", slices.Sorted(maps.Keys(v)), func(key string) {
			writePython(w, key)
			fmt.Fprint(w, ": ")
			writePython(w, v[key])
		})
	case []any:
		writeSequence(w, "[]", v, func(item any) { writePython(w, item) })
	case string:
		fmt.Fprint(w, pythonString(v))
	default:
		fmt.Fprint(w, jsonText(v))
	}
}

func writeSequence[T any](w *bufio.Writer, brackets string, items []T, write func(T)) {
	fmt.Fprint(w, brackets[:1])
	for i, item := range items {
		if i > 0 {
			fmt.Fprint(w, ", ")
		}
		write(item)
	}
	fmt.Fprint(w, brackets[1:])
}

// pythonString differs from Go's JSON in leaving U+2028 and U+2029 as they are.
func pythonString(s string) string {
	var out strings.Builder
	out.WriteByte('"')
	for _, r := range s {
		if i := strings.IndexRune("\"\\\b\f\n\r\t", r); i >= 0 {
			out.WriteString(`\` + `"\bfnrt`[i:i+1])
		} else if r < ' ' {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	out.WriteByte('"')
	return out.String()
}
