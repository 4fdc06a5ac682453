// Package junit is a view of a gate's report.
package junit

import (
	"html"

	"github.com/ruletrial/ruletrial/internal/render"
	"github.com/ruletrial/ruletrial/internal/report"
)

// Render returns the view.
func Render(g *report.Gate) ([]byte, error) {
	return []byte("<testsuites name=\"" + html.EscapeString(render.Title(g)) + "\"/>"), nil
}
