package app

import (
	"path/filepath"
	"slices"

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

// Access is how a session reaches the tree, and so how it is told to.
type Access string

// The kinds of access.
const (
	ByFiles   Access = "files"   // the mount
	ByMCP     Access = "mcp"     // the tools of rt mcp
	ByCommand Access = "command" // rt tool
)

// AccessOf is ByMCP for an agent that started with that server, even if the tree has been
// mounted since: it was granted no files.
func (a *App) AccessOf(shellID string) Access {
	if _, ok := a.withMCP.Load(shellID); ok {
		return ByMCP
	}
	if a.Mount.Status().Mounted {
		return ByFiles
	}
	return ByCommand
}

// GiveMCP notes whether the agent that is starting in a session gets rt mcp.
func (a *App) GiveMCP(shellID string, given bool) {
	if given {
		a.withMCP.Store(shellID, true)
	} else {
		a.withMCP.Delete(shellID)
	}
}

// Whereabouts tells a session where to find a file of the tree.
func (a *App) Whereabouts(shellID, path string) string {
	switch a.AccessOf(shellID) {
	case ByMCP:
		return path + " with the MCP tools of ragtime"
	case ByCommand:
		return path + " with `rt tool`"
	}
	return a.Home.Mount() + "/" + path
}
