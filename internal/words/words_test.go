package words

import (
	"strings"
	"testing"
)

func TestWords(t *testing.T) {
	for _, tc := range [][2]string{
		{Number(-123), "-123"},
		{Number(-1234567), "-1,234,567"},
		{Count(1, "loss"), "1 loss"},
		{Count(-1, "byte"), "-1 byte"},
		{Count(2, "loss"), "2 losses"},
		{Count(2000, "call"), "2,000 calls"},
		{List(nil), ""},
		{List(strings.Fields("a b c")), "a, b and c"},
		{List(strings.Fields("a b c d e f g")), "a, b, c, d, e and 2 more"},
		{Clip("éèêë", 4), "éèêë"},
		{Clip("éèêëe", 4), "éèê…"},
	} {
		if tc[0] != tc[1] {
			t.Errorf("got %q, want %q", tc[0], tc[1])
		}
	}
}
