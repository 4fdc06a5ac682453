package secret_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/internal/secret"
)

const (
	hex   = "0123456789abcdef"
	upper = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"
	small = hex + "ghijklmnopqrstuvwxyz"
	alnum = small + "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

// madeUp returns random characters. Secrets are put together as the tests run, so that no scanner finds one here.
func madeUp(alphabet string, length int) string {
	random := rand.New(rand.NewPCG(uint64(len(alphabet)), uint64(length)))
	out := make([]byte, length)
	for i := range out {
		out[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(out)
}

func clean(text string) string { return secret.NewRemover(nil).Clean(text) }

func TestKeysGoWhereverTheyStand(t *testing.T) {
	for _, key := range []string{
		"ghp_" + madeUp(alnum, 36), "ghp_" + madeUp(small, 20), "AKIA" + madeUp(upper, 16), "sk-" + madeUp(hex, 32),
		"sk-ant-api03-" + madeUp(alnum, 93) + "AA", "sk-proj-" + madeUp(alnum, 48), "AIza" + madeUp(alnum, 35),
		"dapi" + madeUp(hex, 32), "dop_v1_" + madeUp(hex, 64), "shpat_" + madeUp(hex, 32), "pul-" + madeUp(hex, 40),
		"eyJ" + madeUp(alnum, 20) + ".eyJ" + madeUp(alnum, 30) + "." + madeUp(alnum, 20), madeUp(alnum, 48),
		"ghp_" + strings.Repeat("a", 36), "sk-" + madeUp(small[10:], 24), "sk-test-" + "not-a-real-key-at-all",
		"whsec_" + madeUp(alnum, 24), "ya29." + madeUp(alnum, 24), "ASIA" + madeUp(upper, 16),
	} {
		for _, place := range []string{"§", "Use §, please.", "(§)", `{"a":"§"}`, "`§`.", "/v1?k=§&b=1", "用§吧"} {
			want := strings.Replace(place, "§", secret.Mark, 1)
			if got := clean(strings.Replace(place, "§", key, 1)); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	}
}

func TestValuesGoThatTheirSurroundingsGiveAway(t *testing.T) {
	pass, word, key := "hunter"+"2!x", "correct"+"horse", madeUp(hex, 24)
	for place, values := range map[string][]string{
		"DB_PASSWORD=§\nPORT=80": {pass, word, "a;b&c(d)"}, `export PGPASSWORD="§" && psql`: {pass, "two words"},
		"  password: §\n  user: ann": {pass, word}, `{"clientSecret": "§"}`: {pass, word, key},
		`{\"api_key\":\"§\"}`: {key}, "token = '§'": {key}, `env["MY_TOKEN"] = "§"`: {key}, ":password => '§'": {word},
		"STRIPE_KEY_LIVE=§": {key}, "//registry.example/:_authToken=§": {key}, "Server=db;Pwd=§;Uid=ann": {pass, word},
		"postgres://ann:§@db/shop": {pass, word, "p@ss"}, "https://§@git.example/shop": {key}, "/a?token=§&b=1": {key},
		`curl -H "Authorization: Bearer §" x`: {key}, "X-Api-Key: §": {key}, "Cookie: §\nHost: a": {"id=" + key + "; a=b"},
		"curl -u ann:§ https://example.com": {pass}, "mysql -u ann -p§ shop": {pass, word},
		"deploy --api-key § --now": {key}, "The password is §.": {pass}, "my token is §, thanks": {key},
		"Das Passwort ist §": {pass}, "密码是§。": {pass}, "use bearer § here": {key},
		"the password for the db is §": {pass}, "the token for staging is §": {key}, "**Password:** §": {pass},
		"| password | § |": {pass}, "password: |\n  §\n": {pass}, "+password:\n+  §": {pass}, `"apiKey":\n  "§"`: {key},
		"- name: DB_PASSWORD\n  value: §": {pass}, `{"name":"API_TOKEN","value":"§"}`: {key}, "ENV API_TOKEN §": {key},
		"aws configure set aws_secret_access_key §": {key}, "define('DB_PASSWORD', '§');": {pass},
		`const apiKey: string = "§";`: {key}, "<password>§</password>": {word}, "password = §  # live": {word},
		"CREATE USER a IDENTIFIED BY '§';": {word}, "ALTER USER a WITH PASSWORD '§';": {word},
		"machine a.example login ann password §": {word}, "echo § | docker login --password-stdin": {word},
		"gh secret set DEPLOY --body §": {word}, "/a?sv=1&sig=§&b=1": {key}, "/a?X-Amz-Signature=§": {key},
		"Authorization: Bearer §": {word}, "token: §": {word + word}, `API_KEY\u003d§`: {word + word},
		"token%3D§%26a": {word + word}, `"access key"="§"`: {key, word}, `SECRET_KEY = "§"`: {"two words"},
		`"api_key": "§"`: {"live " + key},
		`"one\n§\ntwo"`:  {"ASIA" + madeUp(upper, 16), "dapi" + madeUp(hex, 32)}, "old_§.txt": {"ghp_" + key},
	} {
		for _, value := range values {
			want := strings.Replace(place, "§", secret.Mark, 1)
			if got := clean(strings.Replace(place, "§", value, 1)); got != want || clean(got) != got {
				t.Errorf("%s: got %q and then %q, want %q", value, got, clean(got), want)
			}
		}
	}
}

func TestAColourThatIsSpelledOutHidesNoSecret(t *testing.T) {
	key := madeUp(hex, 32)
	for text, want := range map[string]string{
		`‹31mAPI_TOKEN‹m=` + key:       "API_TOKEN=[redacted]",
		`PASSWORD=‹1m` + key + `‹m`:    "PASSWORD=[redacted]",
		`a ‹01;31mghp_‹m‹K` + key:      "a [redacted]",
		`‹32mdapi` + key + `‹m`:        "[redacted]",
		`dapi` + key + `‹mok`:          "[redacted]ok",
		`printf '‹31mno token here‹m'`: `printf '‹31mno token here‹m'`,
	} {
		for _, start := range []string{`\u001b[`, `\\u001B[`, `\x1b[`, `\033[`, `\e[`} {
			got := clean(strings.ReplaceAll(text, "‹", start))
			if want := strings.ReplaceAll(want, "‹", start); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	}
}

func TestAKeyThatOnlyAColourSetsApartGoesBesideAnotherSecret(t *testing.T) {
	words := strings.Repeat("connected_to_the_server_", 5)
	for _, place := range []string{"§‹" + words, "‹" + words + "‹§"} {
		text := strings.NewReplacer("§", madeUp(alnum, 48), "‹", `\e[m`).Replace(place + " API_TOKEN=" + madeUp(hex, 12))
		want := strings.NewReplacer("§", secret.Mark, "‹", "").Replace(place + " API_TOKEN=§")
		if got := clean(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAPrivateKeyGoesEvenInPart(t *testing.T) {
	begin, end := "-----BEGIN RSA PRIVATE"+" KEY-----\n", "-----END RSA PRIVATE"+" KEY-----"
	body := madeUp(small, 64) + "\n" + madeUp(small, 10) + "==\n"
	for text, want := range map[string]string{
		"See:\n" + begin + body + end + "\nDone.": "See:\n[redacted]\nDone.",
		"See:\n" + begin + body:                   "See:\n[redacted]",
		"See:\n" + body + end + "\nDone.":         "See:\n[redacted]\nDone.",
	} {
		if got := clean(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestASecretThatWasMetGoesWhereItIsBare(t *testing.T) {
	met, own, told := "tr0ub4"+"dor", "plain"+"words", "shared"+"-9"
	r := secret.NewRemover([]string{"MY_KEY=" + own, "LOCAL_KEY=ollama", "DB_PASSWORD=" + told})
	r.Clean("PASSWORD=" + met + " POSTGRES_PASSWORD=postgres")
	got := r.Clean(strings.Join([]string{met, own, told, "ollama postgres"}, " "))
	if want := "[redacted] [redacted] [redacted] ollama postgres"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := secret.Labelled("a=1\nSMTP_PASS=" + met + "\nsecret: word\n"); !slices.Equal(got, []string{met}) {
		t.Errorf("got %q", got)
	}
}

func TestHomeFoldersGo(t *testing.T) {
	r := secret.NewRemover([]string{"HOME=/nfs/staff/ann"})
	for text, want := range map[string]string{
		"/home/ann/.ssh and /Users/bo.li.": "~/.ssh and ~.", "PATH=/root/bin:/home/zoë/bin": "PATH=~/bin:~/bin",
		`C:\Users\Bo Li\a.txt`: `~\a.txt`, `"c:\\users\\bo\\a"`: `"~\\a"`, "/mnt/c/Users/bo/a": "~/a",
		"file:///home/ann/a": "file://~/a", `a\n/home/ann`: `a\n~`, "cc -I/home/ann/include": "cc -I~/include",
		"/nfs/staff/ann/a /nfs/staff/anna": "~/a /nfs/staff/anna", "projects/-home-ann-shop/a": "projects/~-shop/a",
	} {
		if got := r.Clean(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestCodeAndProseStay(t *testing.T) {
	for _, text := range []string{
		"password: string;", "const token = await getToken(user)", "token = request.headers.token2",
		"login(password=password, user=user)", "{ password: hashed, token: token }", "if token == nil {",
		"API_KEY=$API_KEY TOKEN=${TOKEN} SECRET=$(cat a)", "token: ${{ secrets.GITHUB_TOKEN }}", "API_KEY=<your key>",
		`curl -H "Authorization: Bearer $TOKEN"`, "postgres://ann:${PASS}@db", "max_tokens: 4096", "id-token: write",
		"PASSWORD_MIN_LENGTH=12", "TOKEN_URL=https://example.com/oauth2/token", "SSH_KEY=~/.ssh/id_ed25519",
		"Reset the password: it is too short.", "The key is missing, and the token is invalid.", "--- PASS: TestLogin2",
		"commit " + madeUp(hex, 40), "id 123e4567-e89b-42d3-a456-426614174000", "mkdir -p build && ssh -p 2222 host",
		"TestTheServerAnswers404WhenTheUserIsNotKnown", "src/components/UserProfile2/AvatarUploadDialog.tsx",
		"src/home/index.ts https://example.com/home/news /rooted", "npm_config_registry_mirror task-management-dashboard-2",
		"http://localhost:3000/@vite/client git@example.com:ann/shop.git", `api_version = "2024-02-15-preview"`,
		`"@auth/core": "0.34.2-beta.17"`, `key="user-profile-card-2"`, "Author: annsmith1984",
		"<key>CFBundleVersion</key>", "the login and password fields", "echo $PASS | docker login --password-stdin",
		"token = current_session_access", "['password', 'username']", "func(token string) error {",
		`"token": "It is not valid."`, "the primary key: customer_number", "Flask(secret_key=secret_key, debug=debug)",
	} {
		if got := clean(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}
