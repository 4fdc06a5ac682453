package opencode

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tidwall/jsonc"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/adapters/internal/agent"
	"github.com/ruletrial/ruletrial/adapters/internal/chat"
	"github.com/ruletrial/ruletrial/internal/config/environ"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/document/textfile"
)

const (
	keyVariable  = "RULETRIAL_OPENCODE_KEY"
	databaseFile = "opencode.db"
)

// object is JSON that is the program's to interpret.
type object = map[string]json.RawMessage

func xdg(env environ.Env, variable, fallback string) string {
	return cmp.Or(env.Get(variable), filepath.Join(agent.UserHome(env), fallback))
}

// providerMembers returns the members of opencode.json that define one provider, each with a comma after it.
func providerMembers(cfg adapters.Config, id, model string) (string, error) {
	const key = `"apiKey": "{env:` + keyVariable + `}"`
	if cfg.BaseURL != "" {
		return fmt.Sprintf(`"providers": {%s: {"package": "aisdk:@ai-sdk/openai-compatible", `+
			`"settings": {"baseURL": %s, %s}, "models": {%s: {}}}},`,
			chat.JSON(id), chat.JSON(cfg.BaseURL), key, chat.JSON(model)), nil
	}
	members, err := userProvider(cfg.Env, id)
	switch {
	case err != nil || cfg.APIKey == "":
		return members, err
	case members != "":
		return "", diag.Hint(fmt.Errorf("OpenCode's settings already say how provider %q gets its key", id),
			"leave out --api-key-env, or add --base-url")
	}
	return fmt.Sprintf(`"providers": {%s: {"settings": {%s}}},`, chat.JSON(id), key), nil
}

// userProvider takes the provider from the last of the user's files that defines it.
func userProvider(env environ.Env, id string) (members string, err error) {
	dir := cmp.Or(env.Get("OPENCODE_CONFIG_DIR"), filepath.Join(xdg(env, "XDG_CONFIG_HOME", ".config"), "opencode"))
	for _, path := range []string{filepath.Join(dir, "opencode.json"),
		filepath.Join(dir, "opencode.jsonc"), env.Get("OPENCODE_CONFIG")} {
		text, err := textfile.Read(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		var user struct{ Providers, Provider object } // the second is V1's, which V2 still reads
		if err != nil || json.Unmarshal(jsonc.ToJSON([]byte(cmp.Or(strings.TrimSpace(text), "{}"))), &user) != nil {
			return "", diag.Hint(fmt.Errorf("%s cannot be read as OpenCode's settings", path), "run opencode to see why")
		}
		if user.Provider[id] != nil {
			members = fmt.Sprintf(`"provider": {%s: %s},`, chat.JSON(id), user.Provider[id])
		}
		if user.Providers[id] != nil {
			members = fmt.Sprintf(`"providers": {%s: %s},`, chat.JSON(id), user.Providers[id])
		}
	}
	// A key's file is named from the user's home, which the program will not have.
	home := strings.Trim(string(chat.JSON(agent.UserHome(env))), `"`)
	return strings.ReplaceAll(members, "{file:~", "{file:"+home), nil
}

// secretsOf matches the variables that a provider's definition names, and those that start like its id.
func secretsOf(id, members string) *regexp.Regexp {
	vendor, _, _ := strings.Cut(strings.ToUpper(id), "-")
	otherName := map[string]string{
		"GOOGLE": "GEMINI", "AMAZON": "AWS", "HUGGINGFACE": "HF", "VERCEL": "AI_GATEWAY",
		"ALIBABA": "DASHSCOPE", "ZAI": "ZHIPU", "TOGETHERAI": "TOGETHER", "MOONSHOTAI": "MOONSHOT",
	}[vendor]
	return agent.Prefixes(append(agent.VariablesIn(members), vendor+"_", cmp.Or(otherName, vendor)+"_")...)
}

type credential struct {
	ID          string `json:"id"`
	Integration string `json:"integrationID"`
	Label       string `json:"label"`
	Active      bool   `json:"active"`
	Value       object `json:"value"`
}

// storedLogin returns a database that holds the user's login for one provider and no
// history, or nil when there is none. The program keeps both in the same file.
func storedLogin(ctx context.Context, p agent.Program, id string) (database []byte, err error) {
	out, err := p.Output(ctx, nil, nil, "auth", "export", "--standalone")
	if err != nil {
		return nil, err
	}
	var all, wanted []credential
	if json.Unmarshal(out, &all) != nil {
		return nil, diag.Hint(errors.New("opencode auth export printed no list of logins"),
			"use the tested version: npm install -g %s@%s", p.Package, p.Oldest)
	}
	for _, c := range all {
		// A refresh in a copy would spend the token and log the user out. Copilot's is not spent, and is its key.
		if c.Value["refresh"] != nil && !strings.HasPrefix(id, "github-copilot") {
			c.Value["refresh"] = json.RawMessage(`""`)
		}
		if strings.HasPrefix(id, c.Integration) {
			wanted = append(wanted, c)
		}
	}
	if wanted == nil {
		return nil, nil
	}
	err = agent.InScratch(func(dir agent.Scratch) error {
		if _, err := p.Output(ctx, scratchHome(p, dir), chat.JSON(wanted), "auth", "import", "--standalone"); err != nil {
			return err
		}
		database, err = os.ReadFile(dir.Path(databaseFile))
		return err
	})
	return database, err
}
