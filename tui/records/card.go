// Package records is what the task list and the board have in common: a
// namespace's records by directory, a selection that follows its record, and
// the keys that act on it.
package records

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"ragtime/cmd/work/task"
	"ragtime/score"
	"ragtime/tui/theme"
)

// Card is a record as a list shows it.
type Card struct {
	*score.Record
	// Path is its file in the tree.
	Path string
	// Title is its title, its text, or else its id.
	Title string
	// Task is zero for a record of another table.
	Task task.Task
}

func newCard(ns score.Namespace, dir task.Directory, r *score.Record) Card {
	c := Card{
		Record: r,
		Path:   filePath(dir, r.Key),
		Title:  cmp.Or(strings.TrimSpace(r.Data.Text("title")), strings.TrimSpace(r.Data.Text(ns.TextField)), r.ID),
	}
	if r.Table == task.Table {
		c.Task = task.Of(r.Data)
	}
	return c
}

// pathIn is a directory's path, under a key of its root if it has keys.
func pathIn(dir task.Directory, scope string) string {
	return path.Join(dir.Root, scope, strings.TrimPrefix(dir.Path, dir.Root))
}

// filePath does not use path.Join, which would read an id as a path.
func filePath(dir task.Directory, ref score.Key) string {
	return pathIn(dir, ref.Scope) + "/" + ref.ID + ".json"
}

// Heading is the title, after a sign for being stuck, held or returned, or for a priority other than normal.
func (c Card) Heading(t *theme.Theme) theme.Line {
	title := theme.S(t.Text, c.Title)
	if c.finished() {
		return theme.Line{theme.S(t.Muted, c.Title)}
	}
	if c.Data.Text("stuck") != "" {
		return theme.Line{theme.S(t.Warn.Bold(true), "! "), title}
	}
	if c.Task.Stage() == "held" {
		return theme.Line{Mark(t, c.Task).Span(), theme.Space(1), title}
	}
	if c.Task.Returned != nil {
		return theme.Line{theme.S(t.Warn, "↩ "), title}
	}
	switch cmp.Or(c.Task.Priority, c.Data.Text("priority")) {
	case "critical":
		return theme.Line{theme.S(t.Bad, "⇈ "), title}
	case "high":
		return theme.Line{theme.S(t.Warn, "↑ "), title}
	case "low":
		return theme.Line{theme.S(t.Muted, "↓ "), title}
	}
	return theme.Line{title}
}

func (c Card) finished() bool { return c.Data.Text("state") == "done" }

// Holder is the session that owns the record, or whose directory it is in.
func (c Card) Holder() string { return cmp.Or(c.Data.Text("owner"), c.Scope) }

// Why says what keeps a task from going on, if anything does.
func (c Card) Why(t *theme.Theme) theme.Line {
	why := c.Task.Why()
	switch {
	case why == "":
		return nil
	case c.Task.State == task.Failed:
		return theme.Line{theme.S(t.Bad, why)}
	case c.Task.IsHeldUp() || c.Task.Returned != nil:
		return theme.Line{theme.S(t.Warn, why)}
	}
	return theme.Line{theme.S(t.Muted, why)}
}

// Results is a task's commit, the size of its work and its cost, as far as it has them.
func (c Card) Results(t *theme.Theme) theme.Line {
	if results := c.Task.Results(); results != nil {
		return theme.Line{theme.S(t.Muted, strings.Join(results, ", "))}
	}
	return nil
}

// Brief is Results for a narrow column.
func (c Card) Brief(t *theme.Theme) theme.Line {
	var words []string
	if d := c.Task.Diffstat; d != nil && d.Files > 0 {
		words = append(words, fmt.Sprintf("+%d -%d %.7s", d.Added, d.Removed, cmp.Or(c.Task.Landed, c.Task.Commit)))
	}
	if c.Task.CostUSD > 0 {
		words = append(words, theme.Dollars(c.Task.CostUSD))
	}
	if words == nil {
		return nil
	}
	return theme.Line{theme.S(t.Muted, strings.Join(words, " "))}
}
