// Package details shows one record's fields and its history, and keeps them current.
package details

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	tea "charm.land/bubbletea/v2"

	"ragtime/cmd/work/task"
	"ragtime/score"
	"ragtime/score/store"
	"ragtime/tui/pager"
	"ragtime/tui/theme"
	"ragtime/tui/view"
	"ragtime/tui/viewkeys"
)

const (
	historyShown = 50
	widestName   = 20
)

type details struct {
	*pager.Pager
	score   *score.Score
	host    view.Host
	ref     score.Key
	actions func() view.Bindings

	record  *score.Record // nil once it is deleted
	path    string
	history []score.Entry
	err     error
}

// Show opens a record. The keys that actions returns act on it.
func Show(s *score.Score, host view.Host, ref score.Key, actions func() view.Bindings) {
	d := &details{score: s, host: host, ref: ref, actions: actions}
	d.Pager = pager.New(host, d)
	host.Push(d)
}

func (d *details) Hints() []view.Hint { return d.keys().Hints() }

func (d *details) keys() view.Bindings {
	return append(d.actions(), viewkeys.Sheet(d.host, d.keys), view.Bind("esc q enter", "close", func() { d.host.Close(d) }))
}

func (d *details) Update(msg tea.Msg) tea.Cmd {
	d.Handle(msg, d.keys())
	if changed, ok := msg.(view.Changed); ok && changed.Has(view.Records) && d.outdated() {
		d.load()
	}
	return nil
}

// outdated spares a large record from being read again for another's change.
func (d *details) outdated() bool {
	if len(d.history) == 0 {
		return true
	}
	newer, err := d.score.History(score.HistoryQuery{Key: d.ref, After: d.history[len(d.history)-1].ID, Limit: 1})
	return err != nil || len(newer) > 0
}

func (d *details) load() {
	record, recordErr := d.score.Get(d.ref)
	history, historyErr := d.score.History(score.HistoryQuery{Key: d.ref, Limit: historyShown})
	d.err = errors.Join(recordErr, historyErr)
	d.record, d.history, d.path = record, history, ""
	if record != nil {
		d.path = d.score.PathOf(record)
	}
	d.Reflow()
}

func (d *details) Title() string { return cmp.Or(d.path, d.ref.ID) }

func (d *details) Lines(t *theme.Theme, width int) []theme.Line {
	if d.err != nil {
		return theme.Paragraph(t.Bad, d.err.Error(), width)
	}
	lines := []theme.Line{{theme.S(t.Muted, "This record has been deleted.")}}
	if d.record != nil {
		lines = Fields(t, readable(d.ref, d.record.Data), width)
	}
	lines = append(lines, nil, theme.Line{theme.S(t.Heading, "HISTORY")})
	for _, entry := range slices.Backward(d.history) {
		lines = append(lines, historyLines(t, entry, width)...)
	}
	if len(d.history) == historyShown {
		lines = append(lines, theme.Line{theme.S(t.Muted, "rt log has what came before.")})
	}
	return lines
}

// Fields lays out an object: its title first, then a name and a value a row.
func Fields(t *theme.Theme, object score.Object, width int) []theme.Line {
	var lines []theme.Line
	values := leaves(object)
	names := slices.Sorted(maps.Keys(values))
	if title := object.Text("title"); title != "" {
		lines = append(theme.Paragraph(t.Strong, title, width), nil)
		names = slices.DeleteFunc(names, func(name string) bool { return name == "title" })
	}
	indent := 0
	for _, name := range names {
		indent = max(indent, min(theme.Line{theme.S(t.Muted, name)}.Width(), widestName)+2)
	}
	for _, name := range names {
		label := theme.Line{theme.S(t.Muted, name)}.Truncate(indent - 2).Fit(indent)
		for _, row := range theme.Paragraph(t.Text, values[name], width-indent) {
			lines = append(lines, slices.Concat(label, row))
			label = theme.Line{theme.Space(indent)}
		}
	}
	return lines
}

// readable leaves out the bookkeeping, which says nothing to a reader. The record's file has it.
func readable(ref score.Key, record score.Object) score.Object {
	record = maps.Clone(record)
	if delete(record, store.FieldVersion); ref.Table != task.Table {
		return record
	}
	delete(record, "owner_id")
	if landing, ok := record["landing"].(map[string]any); ok {
		delete(record, "landing")
		for _, name := range []string{"target", "worktree", "log", "via"} {
			if value, ok := landing[name]; ok {
				record["landing."+name] = value
			}
		}
	}
	return record
}
