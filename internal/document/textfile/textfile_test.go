package textfile

import (
	"crypto/rand"
	"strings"
	"testing"
)

func TestDecode(t *testing.T) {
	for name, data := range map[string]string{
		"clean":     "é\nb\n",
		"BOM, CRLF": "\xef\xbb\xbfé\r\nb\r\n",
		"CR":        "é\rb\r",
		"UTF-16LE":  "\xff\xfe\xe9\x00\r\x00\n\x00b\x00\n\x00",
		"UTF-16BE":  "\xfe\xff\x00\xe9\x00\n\x00b\x00\n",
	} {
		if got, err := Decode("f", []byte(data)); err != nil || got != "é\nb\n" {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
	for data, want := range map[string]string{"a\ncaf\xe9\n": "f:2: not UTF-8", "a\x00b\x00": "f:1: not UTF-8"} {
		if _, err := Decode("f", []byte(data)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", data, err, want)
		}
	}
}

func TestEndlessInputIsRefused(t *testing.T) {
	if _, err := ReadAll("f", rand.Reader); err == nil || !strings.Contains(err.Error(), "limit of 4 MiB") {
		t.Errorf("got %v", err)
	}
}
