package app

import (
	"path/filepath"
	"slices"

	"ragtime/mux/agent"
	"ragtime/score"
)

// Grants are the entries at the top of the tree that an agent may use without asking.
type Grants struct {
	Readable []string // the guide and the refusals
	Writable []string // the record namespaces
}

// Grants leaves out every namespace that serves files, since agents/NAME/input
// types into any shell and would undo an agent's sandbox.
func (a *App) Grants() (g Grants) {
	for _, n := range a.Score.Namespaces() {
		switch {
		case n.Source == score.SourceGuide || n.Source == score.SourceRefusals:
			g.Readable = append(g.Readable, n.Root)
		case n.Table != "" && len(n.Files) == 0:
			g.Writable = append(g.Writable, n.Root)
		}
	}
	slices.Sort(g.Writable)
	return g
}

// Under gives the grants as paths into a mount.
func (g Grants) Under(mount string) (paths Grants) {
	for _, root := range g.Readable {
		paths.Readable = append(paths.Readable, filepath.Join(mount, root))
	}
	for _, root := range g.Writable {
		paths.Writable = append(paths.Writable, filepath.Join(mount, root))
	}
	return paths
}

// AccessOf is how a session reaches the tree, and so how it is told to. An agent keeps the tools
// that it was launched with, even if the tree has been mounted since.
func (a *App) AccessOf(shellID string) agent.Access {
	s, _ := a.Agents.Get(shellID)
	return a.accessWith(s.Tools)
}

func (a *App) accessWith(tools agent.Access) agent.Access {
	if tools != "" {
		return tools
	}
	if a.Mount.Status().Mounted {
		return agent.ByFiles
	}
	return agent.ByCommand
}

// Whereabouts tells an agent that was launched with these tools where to find a file of the tree.
func (a *App) Whereabouts(tools agent.Access, path string) string {
	switch a.accessWith(tools) {
	case agent.ByMCP:
		return path + " with the MCP tools of ragtime"
	case agent.ByCommand:
		return path + " with `rt tool`"
	}
	return a.Home.Mount() + "/" + path
}
