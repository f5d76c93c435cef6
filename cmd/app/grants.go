package app

import (
	"path/filepath"
	"slices"

	"ragtime/score"
)

// Grants are the parts of the mount that an agent may use without asking.
type Grants struct {
	Readable []string // the guide and the refusals
	Writable []string // the record namespaces
}

// Grants leaves out every namespace that serves files, since agents/NAME/input
// types into any shell and would undo an agent's sandbox.
func (a *App) Grants() (g Grants) {
	if !a.Mount.Status().Mounted {
		return g
	}
	for _, n := range a.Score.Namespaces() {
		path := filepath.Join(a.Home.Mount(), n.Root)
		switch {
		case n.Source == score.SourceGuide || n.Source == score.SourceRefusals:
			g.Readable = append(g.Readable, path)
		case n.Table != "" && len(n.Files) == 0:
			g.Writable = append(g.Writable, path)
		}
	}
	slices.Sort(g.Writable)
	return g
}
