package chooser

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"ragtime/cmd/app"
	"ragtime/cmd/repo/project"
	"ragtime/mux"
	"ragtime/mux/agent"
	"ragtime/term"
)

// The depths of the tree.
const (
	projectRow = iota
	windowRow
	paneRow
)

// row is a project, a window, or a pane of a window that has several.
type row struct {
	depth int
	id    string // stays the same as the list changes
	name  string
	// pane is where the row leads.
	pane    *mux.Pane
	session agent.Session
	// detail says what runs there. It is searched with the name.
	detail string
	// whole marks a row that is all of its pane: a pane, or a window with no other.
	whole bool
}

// rowsOf lists the windows under their projects. A window's project is that of its first pane that has one.
func rowsOf(a *app.App, windows []mux.Window, current mux.Window) []row {
	var roots []string
	byRoot := map[string][]mux.Window{}
	for _, w := range windows {
		root := ""
		for _, p := range w.Panes {
			session, _ := a.Agents.Get(p.ID())
			root = cmp.Or(root, session.Project)
		}
		if byRoot[root] = append(byRoot[root], w); len(byRoot[root]) == 1 {
			roots = append(roots, root)
		}
	}
	var rows []row
	for _, root := range roots {
		latest := slices.MaxFunc(byRoot[root], func(a, b mux.Window) int { return a.Selected - b.Selected })
		rows = append(rows, row{depth: projectRow, id: "project " + root, name: cmp.Or(project.Name(root), "no project"), pane: latest.Focused})
		for _, w := range byRoot[root] {
			rows = append(rows, windowRows(a, w, w.ID == current.ID)...)
		}
	}
	return rows
}

func windowRows(a *app.App, w mux.Window, current bool) []row {
	var rows []row
	for _, p := range w.Panes {
		info := p.Info()
		r := row{depth: paneRow, id: info.ID, name: info.Label(), pane: p, detail: cmp.Or(info.Title, info.Job), whole: true}
		if r.session, _ = a.Agents.Get(info.ID); r.session.Agent != "" {
			r.name, r.detail = cmp.Or(info.GivenLabel, info.Name), r.session.Task
		}
		if r.detail == r.name {
			r.detail = ""
		}
		rows = append(rows, r)
	}
	top := row{pane: w.Focused, detail: fmt.Sprintf("%d panes", len(rows))}
	if len(rows) == 1 {
		top, rows = rows[0], nil
	}
	top.depth, top.id, top.name = windowRow, fmt.Sprint("window ", w.ID), fmt.Sprintf("%d:%s", w.Number, w.Name)
	if current {
		top.name += "*"
	}
	top.name += w.Marks()
	if w.Workspace != "" {
		name, _, _ := strings.Cut(w.Workspace, ":")
		top.detail = "[" + name + "] " + top.detail
	}
	return append([]row{top}, rows...)
}

// search keeps the rows that have every word in them or above them, and the rows above those.
// If no names match, it looks on the panes' screens. first is the first row that matches by itself.
func search(rows []row, query string) (found []row, first int) {
	words := strings.Fields(strings.ToLower(query))
	found, first = filter(rows, words, func(r row) string {
		if !r.whole {
			return r.name + " " + r.detail
		}
		return strings.Join([]string{r.name, r.detail, r.pane.Name(), r.session.Agent, r.session.Branch}, " ")
	})
	if len(found) > 0 {
		return found, first
	}
	return filter(rows, words, func(r row) string {
		if !r.whole {
			return ""
		}
		return r.pane.Capture(term.CaptureOptions{Join: true})
	})
}

func filter(rows []row, words []string, text func(row) string) (found []row, first int) {
	var texts [paneRow + 1]string
	var above []row // not yet in found
	first = -1
	for _, r := range rows {
		texts[r.depth] = strings.ToLower(text(r))
		above = append(slices.DeleteFunc(above, func(a row) bool { return a.depth >= r.depth }), r)
		all := strings.Join(texts[:r.depth+1], " ")
		if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(all, word) }) {
			if found, above = append(found, above...), nil; first < 0 {
				first = len(found) - 1
			}
		}
	}
	return found, max(first, 0)
}
