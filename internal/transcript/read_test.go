package transcript_test

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/ruletrial/ruletrial/internal/secret"
	"github.com/ruletrial/ruletrial/internal/transcript"
)

func TestACorrectionComesWithItsTurn(t *testing.T) {
	file := filepath.Join(t.TempDir(), "s.jsonl")
	const head = `{"sessionId":"s","cwd":"/home/ann/shop",`
	text := head + `"uuid":"1","type":"user","message":{"content":"Add left-pad."}}
` + head + `"uuid":"2","type":"assistant",` +
		`"message":{"content":[{"type":"tool_use","id":"a","name":"Bash","input":{"command":"npm i"}}]}}
` + head + `"uuid":"3","parentUuid":"2","type":"user","message":{"content":"No, use pnpm."}}
`
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	got, err := transcript.Read(t.Context(), file, transcript.Options{Secrets: secret.NewRemover(nil)})
	want := transcript.Turn{Request: "Add left-pad.",
		Actions: []transcript.Action{{Kind: transcript.Shell, Tool: "Bash", Command: "npm i"}}}
	if err != nil || len(got.Excerpts) != 1 || !reflect.DeepEqual(got.Excerpts[0].Turn, want) {
		t.Fatalf("got %+v, %v", got, err)
	}
}
