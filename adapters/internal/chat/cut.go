package chat

import (
	"fmt"
	"math/bits"
	"regexp"
	"strings"
	"unicode"

	"github.com/ruletrial/ruletrial/adapters"
)

const (
	promptCut = "prompt_cut"
	// BytesPerToken is the rule of thumb for English.
	BytesPerToken = 4
	// leastKept is half of the smallest context in use. A lower count is a gateway's stand-in, or lacks cached tokens.
	leastKept = 256
	// smallestDefault is the least context that Ollama has had by default.
	smallestDefault = 2048
	// ollamaFingerprint marks a server whose count is known to be that of all it kept.
	ollamaFingerprint = "fp_ollama"
)

// cutFault returns the fault of a prompt of which the server plainly read only a part, or nil. The
// count of input tokens is the only sign, and a false alarm stops a run, so every doubt goes to the server.
func cutFault(p Prompt, used adapters.Usage, fingerprint string) *adapters.Error {
	read, ollama := used.InputTokens, fingerprint == ollamaFingerprint
	earlier, latest := p.texts()
	likely := (len(p.System) + len(earlier) + len(latest)) / BytesPerToken
	// Most calls end here, without a look at the text.
	if read < leastKept || read >= likely {
		return nil
	}
	leastLatest := fewestTokens(latest)
	least := fewestTokens(p.System) + fewestTokens(earlier) + leastLatest
	// A gateway may count only what its cache did not hold, whether or not it says what the cache held.
	withCache := read + used.CachedTokens + used.CacheWriteTokens
	uncachedOnly := read >= leastLatest && read <= (len(earlier)+len(latest))/2+leastKept
	var cut bool
	switch full := fillsContext(read); {
	// A whole prompt seldom has just this many tokens, so a text that is likely to have more is enough.
	case ollama && read >= smallestDefault && bits.OnesCount(uint(read)) == 1:
		cut = read < least || read < likely*9/10 && read < least*5/4
	case ollama && full:
		cut = read < least
	case uncachedOnly:
	case ollama || full:
		cut = withCache < least
	default:
		cut = withCache < least/2
	}
	if !cut {
		return nil
	}
	return &adapters.Error{Code: promptCut, Fault: adapters.Fatal, Usage: used,
		Message: fmt.Sprintf("the server cut the prompt: it read %d tokens of about %d", read, likely),
		Remedy: "give the model a larger context, or shorten the instructions; for Ollama, start the server with " +
			fmt.Sprintf("OLLAMA_CONTEXT_LENGTH=%d or more", contextFor(likely))}
}

// texts returns our own part of the conversation: what earlier requests held too, and what is new in this one.
// The model's part is left out, since a server may drop its thinking.
func (p Prompt) texts() (earlier, latest string) {
	parts := []string{p.User}
	for _, past := range p.History {
		text := past.User
		for _, r := range past.Results {
			text += "\n" + r.Text
		}
		parts = append(parts, text)
	}
	return strings.Join(parts[:len(parts)-1], "\n"), parts[len(parts)-1]
}

// fillsContext reports whether a count is what Ollama leaves of a long prompt: a usual size of context, or half of one.
func fillsContext(tokens int) bool { return (tokens+1)%1024 <= 4 }

// contextFor returns a usual size of context that holds about so many tokens, with room to spare and for a reply.
func contextFor(tokens int) int {
	size := 8192
	for size < tokens*4/3+2048 {
		size *= 2
	}
	return size
}

// piece is a word, a number or a run of signs. Tokenizers split a text so first, and seldom join across the splits.
var piece = regexp.MustCompile(`[^\pL\pN\n]?[\pL\pM]+(?:'\pL+)?|\pN{1,3}|[^\s\pL\pN]+\n*`)

// fewestTokens is below any usual tokenizer's count. A run of one sign and a word of any length count
// once and white space not at all, since there the bytes say nothing of the tokens.
func fewestTokens(text string) int {
	unspaced := 0
	for _, r := range text {
		if r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) {
			unspaced++
		}
	}
	return min(max(len(piece.FindAllStringIndex(text, -1))*9/10, unspaced/4), len(text)/BytesPerToken)
}
