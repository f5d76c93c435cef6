// Package records is what the task list and the board have in common: a
// namespace's records by directory, a selection that follows its record, and
// the keys that act on it.
package records

import (
	"cmp"
	"path"
	"strings"

	"ragtime/score"
	"ragtime/tui/theme"
)

// Human is who the UI acts as.
var Human = score.Actor{Name: score.Human, Terminal: "ui"}

// Card is a record as a list shows it.
type Card struct {
	*score.Record
	// Path is its file in the tree.
	Path string
	// Title is its title, its text, or else its id.
	Title string
}

func newCard(ns score.Namespace, dir score.Dir, r *score.Record) Card {
	return Card{
		Record: r,
		Path:   filePath(ns, dir, r.Key),
		Title:  cmp.Or(strings.TrimSpace(r.Data.Text("title")), strings.TrimSpace(r.Data.Text(ns.TextField)), r.ID),
	}
}

// filePath does not use path.Join, which would read an id as a path.
func filePath(ns score.Namespace, dir score.Dir, ref score.Key) string {
	return path.Join(ns.Root, ref.Scope, dir.Name) + "/" + ref.ID + ".json"
}

// Heading is the title, after a sign for being stuck or for a priority other than normal.
func (c Card) Heading(t *theme.Theme) theme.Line {
	title := theme.S(t.Text, c.Title)
	if c.finished() {
		return theme.Line{theme.S(t.Muted, c.Title)}
	}
	if c.Data.Text("stuck") != "" {
		return theme.Line{theme.S(t.Warn.Bold(true), "! "), title}
	}
	switch c.Data.Text("priority") {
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

// Why says what keeps the record from going on, if anything does.
func (c Card) Why(t *theme.Theme) theme.Line {
	if failure := c.Data.Text("failure"); failure != "" && c.Data.Text("state") == "failed" {
		return theme.Line{theme.S(t.Bad, failure)}
	}
	if stuck := c.Data.Text("stuck"); stuck != "" {
		return theme.Line{theme.S(t.Warn, stuck)}
	}
	if needs := texts(c.Data["waiting_on"]); len(needs) > 0 && !c.finished() {
		return theme.Line{theme.S(t.Muted, "waits for "+strings.Join(needs, ", "))}
	}
	return nil
}

// texts returns the strings in a JSON list.
func texts(value any) []string {
	list, _ := value.([]any)
	var found []string
	for _, item := range list {
		if text, ok := item.(string); ok {
			found = append(found, text)
		}
	}
	return found
}
