package secret

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"
	gitleaks "github.com/zricethezav/gitleaks/v8/config"
)

// rule finds one kind of secret, as the first group of its pattern that matched, or as the whole match.
type rule struct {
	ID    string
	Regex string
	// The pattern is tried on a text that has one of the Keywords, in any case.
	Keywords []string
	// Entropy is the least that a secret has, in bits a character.
	Entropy     float64
	SecretGroup int

	// accept, if set, has the last word on a value.
	accept  func(string) bool
	pattern func() *regexp.Regexp
}

const (
	pemEnd = `-----END[ A-Z0-9]*PRIVATE KEY(?: BLOCK)?-----`
	// spoken follows the name of a secret in a sentence, a table or a command, or where the value has a field or
	// an argument of its own. Its group is the value.
	spoken = `(?:(?: (?:for|of|to)(?: [\w.-]+){1,3})? (?:is|was|to|ist|es|est|é|è)|\\*['"],|` +
		`[\s\\'",:]+(?:value|string|str)[\\'" ]*[:=])?(?:[\s:：是为は는은\x60|>]|\\*['"])+` +
		`([!#-&(-[\]-_a-~]{5,}[\w!#$%*@=])`
)

// ownRules are for what conversations hold and repositories seldom do: commands, sentences and parts of files.
var ownRules = []rule{
	{Keywords: []string{"private key"},
		Regex: `-----BEGIN[ A-Z0-9]*PRIVATE KEY(?: BLOCK)?-----(?s:.*?)(?:` + pemEnd + `|$)|` +
			`(?m:^[A-Za-z0-9+/=]+\r?\n)+` + pemEnd},
	{Keywords: []string{"://"}, Regex: `://(?:[^\s/:@]*:([^\s/]+)|([\w-]{20,}))@`, accept: literal},
	{Keywords: []string{"bearer"}, Regex: `(?i)\bbearer +([\w.~+/=-]{11,}[\w=])`, accept: mixed},
	{Keywords: []string{" -"}, accept: literal,
		Regex: ` --(?:[a-z]+-)*(?:password|passphrase|token|secret|api-?key) +['"]?([^\s'"-][^\s'"]{5,})|` +
			`\b(?:mysql\w*|mariadb)\b.*? -p['"]?([^\s'"]+)|\b(?:sshpass|docker login\b.*?) -p *['"]?([^\s'"]+)|` +
			`\bredis-cli\b.*? -a +['"]?([^\s'"]+)|\bcurl\b.*? (?:-u|--user) *['"]?[^\s:]*:([^\s'"]+)`},
	{Keywords: []string{"password", "identified by", "secret", "token", "key"}, accept: literal,
		Regex: `(?i)\b(?:identified by|with password) '([^']{4,})'|\bmachine \S+\s+login \S+\s+password (\S+)|` +
			`<\w*(?:password|secret|token|api_?key)>([^<\s]{4,})</|\becho +['"]?([^\s'"]+)['"]? *\|.*--password-stdin|` +
			`\bgh secret set\b.*? (?:--body|-b)[ =]['"]?([^\s'"]+)`},
	{Keywords: []string{"sig"}, Regex: `(?i)[?&] *(?:sig|[a-z-]*signature)=([\w%+/=-]{16,})`},
	{Keywords: []string{"pass", "contraseña", "senha", "пароль", "密码", "パスワード", "비밀번호"}, accept: mixed,
		Regex: `(?i)(?:password|passphrase|passwort|mot de passe|contraseña|senha|пароль|密码|パスワード|비밀번호)` + spoken},
	{Keywords: []string{"token", "key", "secret"},
		Regex:  `(?i)(?:token|secret|(?:\b|api_?|access_|secret_)key)` + spoken,
		accept: func(value string) bool { return len(value) >= 12 && mixed(value) && !code(value) }},
	// Vendors change the length of their keys sooner than the start.
	{Keywords: []string{"-", "_", "akia", "aiza", "ya29."},
		Regex: `(?:\b|_)((?:sk-(?:ant|proj|live|test)-|[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|glpat-|` +
			`xox[a-z]-|AKIA|AIza|ya29\.)[\w-]{16,})`},
	// These also start the names of settings and packages, which are short words.
	{Keywords: []string{"-", "_"}, Regex: `\b((?:sk-|xai-|(?:hf|npm|gsk)_)[\w-]{16,})`,
		accept: func(value string) bool {
			return mixed(value) || value != strings.ToLower(value) || longWord.MatchString(value)
		}},
}

var longWord = regexp.MustCompile(`[a-z0-9]{16}`)

// slug is a name made of words and numbers.
var slug = regexp.MustCompile(`^(?:[A-Za-z]+|v?\d+)(?:[-_.](?:[A-Za-z]+|v?\d+)){2,}$`)

// rules are those of gitleaks, and ours. A pattern is compiled when a text first has one of its keywords.
var rules = sync.OnceValue(func() []rule {
	var config struct{ Rules []rule }
	if _, err := toml.Decode(gitleaks.DefaultConfig, &config); err != nil {
		panic(err)
	}
	// Gitleaks wants a quote or a space after a secret. In a sentence a comma or a bracket may follow.
	loosen := strings.NewReplacer(`(?:[\x60'"\s;]|\\[nr]|$)`, `(?:[^\w-]|$)`)
	all := slices.Concat(slices.DeleteFunc(config.Rules, func(r rule) bool { return r.Regex == "" }), ownRules)
	for i := range all {
		r := &all[i]
		r.Keywords = strings.Split(strings.ToLower(strings.Join(r.Keywords, "\n")), "\n")
		pattern := loosen.Replace(r.Regex)
		if r.ID == "generic-api-key" {
			r.accept = func(value string) bool { return mixed(value) && !code(value) && !slug.MatchString(value) }
		}
		// A name's start is no part of a secret, and looking for it makes a search many times slower.
		pattern = strings.ReplaceAll(pattern, `[\w.-]{0,50}?`, "")
		r.pattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	}
	return all
})

func byRules(text string) (found []span) {
	lower := strings.ToLower(text)
	for _, r := range rules() {
		if !slices.ContainsFunc(r.Keywords, func(word string) bool { return strings.Contains(lower, word) }) {
			continue
		}
		for _, match := range r.pattern().FindAllStringSubmatchIndex(text, -1) {
			s := span{match[0], match[1]}
			for group := max(r.SecretGroup, 1); 2*group < len(match); group++ {
				if match[2*group] < match[2*group+1] {
					s = span{match[2*group], match[2*group+1]}
					break
				}
			}
			value := text[s.start:s.end]
			if entropy(value) >= r.Entropy && (r.accept == nil || r.accept(value)) {
				found = append(found, s)
			}
		}
	}
	return found
}

func entropy(value string) (bits float64) {
	var counts [256]float64
	for _, c := range []byte(value) {
		counts[c]++
	}
	for _, count := range counts {
		if share := count / float64(len(value)); count > 0 {
			bits -= share * math.Log2(share)
		}
	}
	return bits
}

var (
	longRun = regexp.MustCompile(`[\w+/-]{32,}=*`)
	word    = regexp.MustCompile(`[A-Z]?[a-z]{2,}|[^A-Za-z0-9]`)
)

// byChance finds long runs of capitals, small letters and digits that look random: about a third of a key reads
// as words, and nearly all of a name. Hashes and UUIDs stay, as their letters have one case.
func byChance(text string) (found []span) {
	for _, match := range longRun.FindAllStringIndex(text, -1) {
		run := text[match[0]:match[1]]
		count := func(first, last rune) (n int) {
			for _, c := range run {
				if first <= c && c <= last {
					n++
				}
			}
			return n
		}
		if count('0', '9') > 0 && 5*min(count('A', 'Z'), count('a', 'z')) >= len(run) &&
			5*len(word.ReplaceAllString(run, "")) >= 2*len(run) && entropy(run) > 4.2 {
			found = append(found, span{match[0], match[1]})
		}
	}
	return found
}
