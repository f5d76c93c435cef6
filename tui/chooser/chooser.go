// Package chooser is the tree of projects, windows and panes, with a search and a live preview.
package chooser

import (
	"fmt"
	"image"
	"slices"

	tea "charm.land/bubbletea/v2"

	"ragtime/cmd/app"
	"ragtime/mux"
	"ragtime/mux/agent"
	"ragtime/tui/dialog"
	"ragtime/tui/theme"
	"ragtime/tui/view"
	"ragtime/tui/viewkeys"
)

const (
	// From besideWidth on, the preview is beside the list, and not under it.
	besideWidth = 120
	listWidth   = 48
	searchLabel = " Windows  / "
)

type chooser struct {
	app    *app.App
	host   view.Host
	viewer *mux.Viewer

	rows   []row
	list   view.List
	query  *dialog.Field
	typing bool

	cursor  int
	preview image.Rectangle
}

// Show opens the chooser at the viewer's window. With typing, the keys go to the search.
func Show(a *app.App, host view.Host, viewer *mux.Viewer, typing bool) {
	c := &chooser{app: a, host: host, viewer: viewer, query: dialog.NewField(""), typing: typing}
	_, current := viewer.Windows()
	c.load()
	c.list.Keep(len(c.rows), func(i int) bool { return c.rows[i].depth == windowRow && c.rows[i].pane == current.Focused })
	host.Push(c)
}

// load reads the tree again, and returns the row that the search likes best.
func (c *chooser) load() (best int) {
	before := c.chosen().id
	windows, current := c.viewer.Windows()
	c.rows, best = search(rowsOf(c.app, windows, current), c.query.Text())
	c.list.Keep(len(c.rows), func(i int) bool { return c.rows[i].id == before })
	return best
}

func (c *chooser) chosen() row {
	if len(c.rows) == 0 {
		return row{}
	}
	return c.rows[c.list.Chosen]
}

func (*chooser) Placement() view.Placement     { return view.Full }
func (c *chooser) Hints() []view.Hint          { return c.keys().Hints() }
func (c *chooser) Cursor() (x, y int, ok bool) { return c.cursor, 0, c.typing }

func (c *chooser) Framed() (*mux.Pane, image.Rectangle, bool) {
	return c.chosen().pane, c.preview, false
}

func (c *chooser) keys() view.Bindings {
	if c.typing {
		return view.Bindings{
			view.Bind("enter", "go", c.goThere),
			view.Bind("down ctrl+n tab", "next", func() { c.step(1) }),
			view.Bind("up ctrl+p shift+tab", "", func() { c.step(-1) }),
			view.Bind("esc ctrl+c ctrl+g", "end search", func() { c.query.Set(""); c.typing = false }),
		}
	}
	return slices.Concat(view.Motion(c.list.Height(), c.step), view.Bindings{
		view.Bind("o enter", "pane", c.goThere).Explain("go to it"),
		view.Bind("/ f ctrl+s", "search", func() { c.typing = true }),
		view.Bind("x", "close it", c.closeChosen),
		viewkeys.Sheet(c.host, c.keys),
		view.Bind("esc q ctrl+c", "back", func() { c.host.Close(c) }),
	})
}

func (c *chooser) step(rows int) { c.list.Step(rows, len(c.rows)) }

func (c *chooser) goThere() {
	if p := c.chosen().pane; p != nil {
		c.host.Close(c)
		c.host.Fail(c.viewer.Show(p))
	}
}

func (c *chooser) closeChosen() {
	switch r := c.chosen(); r.depth {
	case windowRow:
		c.host.Fail(c.host.Run("window", "close", "--pane", r.pane.ID()))
	case paneRow:
		c.host.Fail(c.host.Run("pane", "close", "--pane", r.pane.ID()))
	}
}

func (c *chooser) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		if !c.keys().Press(msg) {
			c.edit(msg)
		}
	case tea.PasteMsg:
		c.edit(msg)
	case tea.MouseWheelMsg:
		c.step(view.Wheel(msg))
	case tea.MouseClickMsg:
		before := c.list.Chosen
		if image.Pt(msg.X, msg.Y).In(c.preview) || c.list.Click(msg.Y-theme.TitleRows, len(c.rows)) && c.list.Chosen == before {
			c.goThere()
		}
	}
	return nil
}

func (c *chooser) edit(msg tea.Msg) {
	if c.typing {
		c.query.Edit(msg)
		c.list.Chosen = c.load()
	}
}

func (c *chooser) Render(width, height int) string {
	c.load() // the host draws after every change of the windows
	t := c.host.Theme()
	var query theme.Line
	if c.typing {
		text, cursor := c.query.Visible(width / 2)
		query, c.cursor = theme.Line{theme.S(t.Key, "/ "), theme.S(t.Text, text)}, len(searchLabel)+cursor
	}
	lines, room := t.Title("Windows", query, nil, width), height-theme.TitleRows
	if width >= besideWidth {
		c.preview = image.Rect(listWidth+1, theme.TitleRows+1, width, max(height, theme.TitleRows+1))
		columns := [][]theme.Line{c.tree(t, listWidth, room), {c.caption(t, c.preview.Dx())}}
		lines = append(lines, theme.Beside(columns, []int{listWidth, c.preview.Dx()}, theme.S(t.Border, "│"), room)...)
	} else {
		lines = append(append(lines, c.tree(t, width, (room+1)/2)...), c.caption(t, width))
		c.preview = image.Rect(0, len(lines), width, max(height, len(lines)))
	}
	return theme.Render(theme.Clip(lines, width, height))
}

func (c *chooser) tree(t *theme.Theme, width, height int) []theme.Line {
	lines := c.list.Render(t, len(c.rows), width, height, func(i int) theme.Line {
		r := c.rows[i]
		name := theme.S(t.Text, r.name)
		if r.depth == projectRow {
			name.Style = t.Heading
		}
		var state theme.Line
		if r.session.State != "" && r.session.State != agent.Shell {
			state = theme.Line{t.Agent(string(r.session.State)).Label()}
		}
		return theme.Spread(theme.Line{theme.Space(2 * r.depth), name, theme.S(t.Muted, "  "+r.detail)}, state, width-3)
	})
	if len(c.rows) == 0 && len(lines) > 0 {
		lines[0] = theme.Line{theme.S(t.Muted, "  No name or screen has these words.")}
	}
	return lines
}

// caption is the row over the preview.
func (c *chooser) caption(t *theme.Theme, width int) theme.Line {
	var line theme.Line
	if p := c.chosen().pane; p != nil {
		line = theme.Line{theme.S(t.Muted, fmt.Sprintf(" %s in %s ", p.Name(), p.Info().Cwd))}.Truncate(width - 2)
	}
	return append(line, t.Rule(width-line.Width()))
}
