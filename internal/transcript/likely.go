package transcript

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A clarity says how plainly a follow-up is a correction.
type clarity int

const (
	// unlikely is assent, praise, a question or the next task, with no sign of a correction.
	unlikely clarity = iota
	// bare is any other English with no sign.
	bare
	// faint is a polite wish, or another language with no sign that is listed here. Only a model can tell.
	faint
	hinted
	plain
	// stopped is the refusal of an action, or an interruption with a sign of a correction.
	stopped
)

// Signs are whole words, or with a "*" their starts. An apostrophe is left out, as people do.
var (
	plainSigns = signs(`nope, wrong, incorrect, dont, do not, never, always, instead, stop, revert, undo, shouldnt,
		should not, should have, must not, mustnt, i said, i told, i asked, told you, why did you, why are you,
		why would you, you forgot, you missed, you ignored, you broke, you didnt, you did not, thats not, that is not,
		not what, we use, rather than,
		nein, falsch*, niemals, nie, immer, stattdessen, anstatt, rückgängig,
		jamais, toujours, plutôt, au lieu, faux, arrête, annule,
		nunca, siempre, sempre, en vez, en lugar, em vez, ao invés, incorrect*, errado, equivoc*, deshaz, desfaça,
		sbagli*, invece, nee, nooit, altijd, in plaats, verkeerd, źle, nigdy, zawsze, zamiast,
		hayır, yanlış*, asla, yerine, jangan, salah, đừng, không được,
		нет, неправильн*, неверн*, никогда, всегда, вместо, нельзя, не надо, не нужно, откати*,
		ні, ніколи, завжди, замість`)
	hints = signs(`no, not, but, actually, wait, should, must, use, only, still, rather, prefer, avoid, without,
		isnt, arent, doesnt, didnt, wasnt, cant, wont, too, why, keep, leave, remove, forgot, missing, broke, broken,
		supposed, belongs, convention, remember, needs to, have to, has to, we, our, agents md, claude md, gemini md,
		next time, from now on, in future, in the future, going forward, whenever, every time, i meant, make sure, redo,
		this repo*, this project, this codebase,
		nicht, kein*, sondern, aber, non, pas, mais, pero, sino, não, mas, niet, geen, değil, bukan, tidak, không,
		не, но, але, لا, नहीं, मत, לא`)
	wishes = signs(`please, could you, can you, would you, id like, i would like, i want*, i expected, lets, better`)
	// onward are the first words of a question or of the next task.
	onward = strings.Fields(`now next then also and what whats how where which who explain show tell add write create
		implement commit`)
	// These scripts put no spaces between words, or join their endings to them.
	plainParts = []string{"不对", "不對", "错了", "錯了", "不要", "别用", "不是", "应该", "應該", "不能", "改用", "撤销",
		"違う", "違い", "ちがう", "ではなく", "じゃなく", "ないで", "やめて", "間違", "必ず", "戻して", "ダメ", "だめ",
		"아니", "말고", "지 마", "지마", "잘못", "대신", "항상", "ไม่ใช่", "อย่า"}
	noes = strings.Fields("no non não")
	// english are words that other languages lack, and assent those of a reply that corrects nothing.
	english = signs(`the, and, you, it, this, that, now, please, with, what, how, then, next, add, run, make, write,
		thanks, can, lets, of, is, are, to, for, commit`)
	assent = regexp.MustCompile(`^(?:(?:y|yes|yeah|yep|ok|okay|sure|fine|good|great|nice|perfect|thanks|thank you|` +
		`lgtm|looks good|sounds good|go on|go ahead|go|continue|proceed|resume|carry on|keep going|please|do it|sorry|` +
		`try again|retry|no problem|no worries|not bad|ja|danke|weiter|oui|merci|continuez|sí|si|gracias|continúa|` +
		`continua|sigue|sim|obrigado|grazie|да|спасибо|продолжай|好|好的|谢谢|继续|はい|ありがとう|続けて|네|계속) )+`)
	apostrophes = strings.NewReplacer("'", "", "’", "")
	fenced      = regexp.MustCompile("(?s)```.*?(?:```|$)")
)

// signs returns the texts to find in words that have a space before and after each.
func signs(list string) (all []string) {
	for sign := range strings.SplitSeq(list, ",") {
		all = append(all, strings.TrimSuffix(" "+strings.TrimSpace(sign)+" ", "* "))
	}
	return all
}

// wordsOf returns the words at the start and the end of a follow-up's prose: the rest is often a pasted log.
func wordsOf(said string) []string {
	said = apostrophes.Replace(strings.ToLower(clip(fenced.ReplaceAllString(said, " "), 900)))
	return strings.FieldsFunc(said, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) })
}

// assents reports whether a reply only agrees, thanks or tells the agent to go on.
func assents(said string) bool {
	if len(said) > 80 || strings.Contains(said, "`") {
		return false
	}
	words := wordsOf(said)
	return len(words) > 0 && len(pastAssent(words)) == 0
}

// pastAssent returns the words after those of assent at the start.
func pastAssent(words []string) []string {
	return words[strings.Count(assent.FindString(strings.Join(words, " ")+" "), " "):]
}

func clarityOf(said string, manner Manner) clarity {
	words := wordsOf(said)
	if len(words) == 0 || assents(said) {
		return unlikely
	}
	text := " " + strings.Join(words, " ") + " "
	has := func(signs []string) bool {
		return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(text, sign) })
	}
	isPlain := slices.Contains(noes, words[0]) || has(plainSigns) || has(plainParts)
	rest := pastAssent(words)
	switch {
	case manner == Refused || manner == Interrupted && (isPlain || has(hints)):
		return stopped
	case isPlain || manner == Interrupted:
		return plain
	case has(hints):
		return hinted
	case len(rest) == 0 || slices.Contains(onward, rest[0]):
		return unlikely
	case has(wishes), !has(english) && (len(words) > 2 || len(text) > utf8.RuneCountInString(text)):
		return faint
	case len(rest) < len(words):
		return unlikely
	}
	return bare
}
