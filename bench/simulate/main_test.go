package main

import (
	"testing"

	"github.com/ruletrial/ruletrial/internal/testkit/roomy"
)

func TestMain(m *testing.M) { roomy.Run(m) }
