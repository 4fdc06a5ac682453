package action

import (
	"strings"
	"testing"
)

func TestNoInputChoosesTheDemosScript(t *testing.T) {
	for _, input := range []string{"model", "judge-model", "against-model"} {
		given := map[string]string{"command": "run", "model": "openai/m"}
		given[input] = "demo"
		_, err := readInputs(func(name string) string { return given[name] })
		if err == nil || !strings.Contains(err.Error(), "no language model") {
			t.Errorf("%s: %v", input, err)
		}
	}
}
