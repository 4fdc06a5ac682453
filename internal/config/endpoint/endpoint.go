// Package endpoint holds the rules for where a key may be sent: a base URL goes in,
// and its canonical form or the reason for refusing it comes out.
package endpoint

import (
	"errors"
	"net/netip"
	"net/url"
	"strings"

	"github.com/ruletrial/ruletrial/internal/diag"
)

// The vendors' own base URLs.
const (
	OpenAI    = "https://api.openai.com/v1"
	Anthropic = "https://api.anthropic.com"
)

// Clean returns a base URL with a lower-case host and no trailing slash. Its errors
// never quote the URL, which may hold a secret.
func Clean(raw string) (string, error) {
	u, err := url.Parse(strings.TrimSpace(raw))
	switch {
	case err != nil || u.Hostname() == "" || (u.Scheme != "https" && u.Scheme != "http"):
		return "",
			diag.Hint(errors.New("the base URL is not an HTTP address"), "write it in full, as in --base-url %s", OpenAI)
	case u.User != nil:
		return "", diag.Hint(errors.New("the base URL holds credentials"),
			"put the key in a variable, and name that with --api-key-env")
	case strings.ContainsAny(raw, "?#"):
		return "", diag.Hint(errors.New("the base URL has a query or a fragment"),
			"remove it; for Azure use https://RESOURCE.openai.azure.com/openai/v1, which needs no api-version")
	case u.Scheme == "http" && !Loopback(u.String()):
		return "", diag.Hint(errors.New("the base URL is not HTTPS"),
			"use https://; plain HTTP is for localhost, 127.0.0.1 and [::1] only")
	}
	u.Host = strings.ToLower(u.Host)
	return strings.TrimRight(u.String(), "/"), nil
}

// Loopback reports whether a URL names this machine.
func Loopback(raw string) bool {
	u, err := url.Parse(raw)
	if err != nil {
		return false
	}
	addr, err := netip.ParseAddr(u.Hostname())
	return strings.EqualFold(u.Hostname(), "localhost") || (err == nil && addr.IsLoopback())
}
