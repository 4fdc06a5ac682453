// Package page is a view of a gate's report.
package page

import (
	"html"

	"github.com/ruletrial/ruletrial/internal/render"
	"github.com/ruletrial/ruletrial/internal/report"
)

// Render returns the view.
func Render(g *report.Gate) ([]byte, error) {
	return []byte("<!doctype html><title>ruletrial</title><p>" + html.EscapeString(render.Headline(g))), nil
}
