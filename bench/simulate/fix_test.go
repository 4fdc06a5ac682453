package main

import (
	"io"
	"testing"
)

func TestAFixIsSeldomClaimedWhereNothingHelpsAndFoundWhereOneDoes(t *testing.T) {
	s := simulation{out: io.Discard, seed: 1}
	s.falseFixes(400, coin())
	s.fixes(100, steady())
	for _, miss := range s.misses {
		t.Error("missed:", miss)
	}
}
