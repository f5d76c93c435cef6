package needsyou

import (
	"fmt"
	"image"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"ragtime/cmd/work/task"
	"ragtime/mux"
	"ragtime/mux/agent"
	"ragtime/mux/attention"
	"ragtime/score"
	"ragtime/tui/mail"
	"ragtime/tui/question"
	"ragtime/tui/records"
	"ragtime/tui/theme"
	"ragtime/tui/view"
	"ragtime/tui/viewkeys"
)

const kindWidth, roomForKinds = 11, 64

// list is the whole queue, over a preview of the chosen item.
type list struct {
	*Guide
	items  []attention.Item
	rows   view.List
	search viewkeys.Search
	closed bool

	// Of the chosen item.
	record   *score.Record
	pane     *mux.Pane
	preview  image.Rectangle
	question question.Panel
}

// Show opens the list.
func (g *Guide) Show() {
	g.Host.Push(&list{Guide: g, question: question.Panel{App: g.App, Host: g.Host}})
}

func (*list) Placement() view.Placement { return view.Full }
func (l *list) Hints() []view.Hint      { return l.keys().Hints() }

func (l *list) Framed() (*mux.Pane, image.Rectangle, bool) {
	if l.question.Open() {
		return nil, l.preview, false
	}
	return l.pane, l.preview, false
}

func (l *list) Closed() {
	l.closed = true
	l.question.Close()
}

func (l *list) chosen() attention.Item {
	if len(l.items) == 0 {
		return attention.Item{}
	}
	return l.items[l.rows.Chosen]
}

func (l *list) keys() view.Bindings {
	keys := append(l.question.Keys(), view.Motion(l.rows.Height(), l.step)...)
	if item := l.chosen(); item.ID != "" {
		keys = append(keys, view.Bind("enter", "go to it", func() { l.visit(item) }))
		if item.Kind != attention.Dialog {
			keys = append(keys, l.dismissKey(item))
		}
		keys = append(keys, l.actions(item)...)
	}
	return append(keys, l.search.Keys(l.Host, l, l.keys, l.load)...)
}

func (l *list) step(rows int) { l.rows.Step(rows, len(l.items)) }

func (l *list) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		l.keys().Press(msg)
	case tea.MouseWheelMsg:
		l.step(view.Wheel(msg))
	case tea.MouseClickMsg:
		before := l.rows.Chosen
		if l.rows.Click(msg.Y-theme.TitleRows, len(l.items)) && l.rows.Chosen == before {
			l.visit(l.chosen())
		}
	}
	l.load()
	var asking agent.Session
	if item := l.chosen(); item.Kind == attention.Dialog && !l.closed {
		asking, _ = l.App.Agents.Get(item.ShellID)
	}
	return l.question.Follow(asking, msg)
}

func (l *list) load() {
	before := l.chosen().ID
	l.items = slices.DeleteFunc(l.App.Attention.Items(), func(item attention.Item) bool {
		return !l.search.Finds(item.Describe(), string(item.Kind), item.Title)
	})
	l.rows.Keep(len(l.items), func(i int) bool { return l.items[i].ID == before })
	item := l.chosen()
	if l.record, l.pane = l.recordOf(item), nil; item.IsInPane() || l.record == nil {
		l.pane, _ = l.App.Pane(item.ShellID) // with none, the preview is text
	}
}

func (l *list) Render(width, height int) string {
	t := l.Host.Theme()
	if len(l.items) == 0 {
		empty := theme.Line{theme.S(t.Muted, " Nothing needs you.")}
		if l.search.Text != "" {
			empty = viewkeys.NoMatch(t)
		}
		return theme.Render(theme.Clip(append(t.Title("NEEDS YOU", l.search.Label(t), nil, width), empty), width, height))
	}
	lines := t.Title("NEEDS YOU", l.search.Label(t), theme.Line{theme.S(t.Muted, fmt.Sprintf("%d of %d", l.rows.Chosen+1, len(l.items)))}, width)
	lines = append(lines, l.rows.Render(t, len(l.items), width, min(len(l.items), max(height/3, 1)), func(i int) theme.Line {
		item := l.items[i]
		if width < roomForKinds {
			return append(theme.Line{mark(t, item).Span(), theme.Space(1)}, l.words(t, item)...)
		}
		left := append(theme.Line{mark(t, item).Label()}.Fit(kindWidth), l.words(t, item)...)
		return theme.Spread(left, theme.Line{theme.S(t.Muted, theme.Clock(item.Since))}, width-3)
	})...)
	caption := theme.Line{t.Rule(1)}
	if l.pane != nil {
		caption = append(caption, theme.S(t.Muted, " "+l.pane.Name()+" "))
	} else if l.record != nil {
		caption = append(caption, theme.S(t.Muted, " "+l.App.Score.PathOf(l.record)+" "))
	}
	lines = append(lines, append(caption, t.Rule(width-caption.Width())))
	if l.preview = image.Rect(0, len(lines), width, max(height, len(lines))); l.question.Open() {
		lines = append(lines, l.question.Lines(t, width, l.preview.Dy())...)
	} else if l.pane == nil {
		lines = append(lines, theme.Indent(l.text(t, width-2, l.preview.Dy()), 1)...)
	}
	return theme.Render(theme.Clip(lines, width, height))
}

// words puts a task's title first, since an item names it only by its id.
func (l *list) words(t *theme.Theme, item attention.Item) theme.Line {
	if !strings.Contains(item.Text, item.Title) {
		return theme.Line{theme.S(t.Text, item.Title+"  "), theme.S(t.Muted, item.Describe())}
	}
	return theme.Line{theme.S(t.Text, item.Describe())}
}

func mark(t *theme.Theme, item attention.Item) theme.Mark {
	m := theme.Mark{Glyph: "·", Word: string(item.Kind), Style: t.Text}
	switch item.Kind {
	case attention.Dialog:
		m.Glyph, m.Style = "!", t.Warn.Bold(true)
	case attention.HeldMail, attention.Message:
		m.Glyph, m.Style = "✉", t.Warn
	case attention.Waiting:
		m.Glyph, m.Style = "■", t.Warn
	case attention.Finished:
		m = t.Agent("finished")
	case attention.Notice, attention.NoHooks:
	}
	return m
}

// text is the preview of an item that has no pane.
func (l *list) text(t *theme.Theme, width, height int) []theme.Line {
	item := l.chosen()
	if m, ok := mail.At(l.App.Score, item.Path); ok && item.Kind == attention.Message {
		return theme.Excerpt(t.Text, m.Text, width, height)
	}
	lines := theme.Paragraph(t.Text, item.Describe(), width)
	if l.record == nil || l.record.Table != task.Table {
		return lines
	}
	its := task.Of(l.record.Data)
	return slices.Concat(lines, []theme.Line{nil, {theme.S(t.Strong, its.Name())}}, records.Story(t, its, width, height))
}
