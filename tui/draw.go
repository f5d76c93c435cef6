package tui

import (
	"cmp"
	"fmt"
	"image"
	"path"
	"slices"

	"ragtime/mux"
	"ragtime/term"
	"ragtime/tui/borders"
	"ragtime/tui/copymode"
	"ragtime/tui/screen"
	"ragtime/tui/statusbar"
	"ragtime/tui/view"
)

const (
	// leastBesideSidebar is the fewest columns that the sidebar leaves to the panes. With fewer, it hides.
	leastBesideSidebar = 40
	// Under crampedWidth, a sidebar with nothing to show takes only emptySidebarWidth.
	crampedWidth      = 110
	emptySidebarWidth = 12
)

// shown is a view and its place on the screen.
type shown struct {
	view view.View
	rect image.Rectangle
}

// body is all of the screen above the status bar. In a very low terminal the bar gives way.
func (m *model) body() image.Rectangle {
	return image.Rect(0, 0, m.size.X, max(m.size.Y-m.views.BarRows(), min(m.size.Y, 2)))
}

func (m *model) sidebarWidth() int {
	if m.config.SidebarWidth > 0 {
		return min(m.config.SidebarWidth, m.size.X)
	}
	return min(max(26, min(19+m.size.X/12, 36)), m.size.X)
}

// dockWidth is the sidebar's column. With the keys it has its whole width, over the panes, so that none is resized.
func (m *model) dockWidth() int {
	if m.config.SidebarWidth == 0 && m.size.X < crampedWidth && m.views.SidebarIsEmpty() {
		return emptySidebarWidth
	}
	return m.sidebarWidth()
}

// sidebarDocked reports whether the sidebar has a column of its own. If not, it covers the panes while it has the keys.
func (m *model) sidebarDocked() bool {
	return !m.sidebarHidden && !m.enlarged.hidesSidebar && m.size.X-m.sidebarWidth()-1 >= leastBesideSidebar
}

func (m *model) paneArea() image.Rectangle {
	area := m.body()
	if m.sidebarDocked() {
		area.Min.X = m.dockWidth() + 1
	}
	return area
}

// draw composes the scene: the top view that fills the screen or else the window, then what lies over that.
func (m *model) draw() {
	scene := screen.Scene{Size: m.size}
	if m.config.Mouse && !m.client.ReadOnly {
		scene.Mouse = term.MouseDrag
	}
	bar := m.bar()
	m.shown, m.window.inViews = m.shown[:0], nil
	from := 0
	for i, v := range m.stack {
		if v.Placement() == view.Full {
			from = i
		}
	}
	if !m.showing(view.Full) {
		m.drawWindow(&scene)
		if m.sidebarDocked() && !m.showing(view.Side) {
			scene.Under = append(scene.Under, m.drawView(&scene, m.views.Sidebar())...)
		}
	}
	for _, v := range m.stack[from:] {
		scene.Over = append(scene.Over, m.drawView(&scene, v)...)
	}
	if m.remarks.failure != "" {
		scene.Over = append(scene.Over, bar)
	} else {
		scene.Under = slices.Insert(scene.Under, 0, bar)
	}
	m.window.watch()
	m.client.screen.Show(scene)
}

func (m *model) drawWindow(scene *screen.Scene) {
	w, t := &m.window, m.Theme()
	var boxes []borders.Box
	for i, p := range w.panes() {
		rect := w.place(w.Current.Tiles[i].Rect).Intersect(w.area)
		if rect.Empty() {
			continue
		}
		boxes = append(boxes, borders.Box{Rect: rect, Title: m.title(p)})
		content, hasKeys := w.content(p), p == w.Current.Focused && m.top() == nil
		mode := w.frozen[p]
		if mode == nil {
			scene.Panes = append(scene.Panes, screen.Pane{Source: p, Rect: content, HasKeys: hasKeys})
			continue
		}
		rows := mode.Rows(copymode.Styles{Selection: screen.Pen(t.Selected), Match: screen.Pen(t.WarnChip.Underline(true))})
		scene.Under = append(scene.Under, screen.Layer{Rect: content, Rows: rows})
		if at := content.Min.Add(mode.Cursor()); hasKeys {
			scene.Cursor = term.Cursor{X: at.X, Y: at.Y, Visible: at.In(content)}
		}
	}
	scene.Under = append(scene.Under, borders.Layers(t, boxes, w.area)...)
	if numbers, ok := m.top().(*paneNumbers); ok {
		scene.Over = append(scene.Over, numbers.layers()...)
	}
}

func (m *model) title(p *mux.Pane) borders.Title {
	w, info := m.window.Current, p.Info()
	title := borders.Title{Name: info.Label(), Detail: info.Title, Focused: p == w.Focused && !m.showing(view.Side)}
	title.Session, _ = m.client.App.Agents.Get(info.ID)
	if m.isAgent(p) {
		title.Name, title.Detail = cmp.Or(info.GivenLabel, info.Name), ""
	} else if info.Shell && info.Job != title.Name && info.Job != path.Base(info.Command[0]) {
		title.Detail = cmp.Or(info.Title, info.Job)
	}
	switch info.State {
	case mux.Running:
	case mux.Ended:
		title.Ended = info.Exit.String()
	case mux.Waiting:
		title.Ended = "not running"
	}
	if mode := m.window.frozen[p]; mode != nil {
		back, most := mode.Position()
		title.Tags = append(title.Tags, fmt.Sprintf("copy %d/%d", back, most))
	}
	if w.Synced {
		title.Tags = append(title.Tags, "sync")
	}
	if w.Zoomed {
		title.Tags = append(title.Tags, "zoom")
	} else if len(w.Tiles) < len(w.Panes) {
		title.Tags = append(title.Tags, fmt.Sprintf("%d of %d", slices.Index(w.Panes, p)+1, len(w.Panes)))
	}
	return title
}

// isAgent panes go by the name that addresses them, and by their state. Their own titles spin.
func (m *model) isAgent(p *mux.Pane) bool {
	session, _ := m.client.App.Agents.Get(p.ID())
	return session.Agent != ""
}

// lineTop is the first row of a view at Line, which may grow to a third of the screen. For any other it is below the screen.
func (m *model) lineTop(v view.View) int {
	if v == nil || v.Placement() != view.Line {
		return m.size.Y
	}
	if grower, ok := v.(view.Grower); ok {
		return m.size.Y - max(min(grower.Rows(m.size.X), m.size.Y/3), 1)
	}
	return m.size.Y - 1
}

// drawView renders a view in its place, and gives it the cursor if it has the keys and takes text.
func (m *model) drawView(scene *screen.Scene, v view.View) []screen.Layer {
	var layers []screen.Layer
	rect := m.body()
	switch v.Placement() {
	case view.Full:
		rect.Max.Y = min(rect.Max.Y, m.lineTop(m.top())) // so that what is written about stays in sight
	case view.Popup:
		layers = append(layers, screen.Layer{Rect: rect, Shade: true})
	case view.Side:
		if rect.Max.X = m.dockWidth(); m.showing(view.Side) {
			rect.Max.X = m.sidebarWidth()
		}
		layers = append(layers, borders.Upright(m.Theme(), rect.Max.X, rect.Dy(), v == m.top()))
	case view.Line:
		rect = image.Rect(0, m.lineTop(v), m.size.X, m.size.Y)
	}
	layer := screen.Text(rect, v.Render(rect.Dx(), rect.Dy()))
	if v.Placement() == view.Popup {
		size := image.Pt(0, min(len(layer.Rows), rect.Dy()))
		for _, row := range layer.Rows {
			size.X = max(size.X, min(len(row), rect.Dx()))
		}
		layer.Rect = image.Rectangle{Max: size}.Add(rect.Size().Sub(size).Div(2))
	}
	m.shown = append(m.shown, shown{v, layer.Rect})
	if typist, ok := v.(view.Typist); ok && v == m.top() {
		x, y, visible := typist.Cursor()
		at := layer.Rect.Min.Add(image.Pt(x, y))
		scene.Cursor = term.Cursor{X: at.X, Y: at.Y, Visible: visible && at.In(layer.Rect)}
	}
	layers = append(layers, layer)
	if framer, ok := v.(view.Framer); ok {
		if p, inside, hasKeys := framer.Framed(); p != nil {
			m.window.inViews = append(m.window.inViews, p)
			inside = inside.Add(layer.Rect.Min).Intersect(layer.Rect)
			layers = append(layers, screen.Layer{Rect: inside, Live: p, HasKeys: hasKeys && v == m.top()})
		}
	}
	return layers
}

// bar is the status bar. A long refusal makes it grow over the panes, and resizes none.
func (m *model) bar() screen.Layer {
	state := statusbar.State{Prefix: m.keys.pending, Flash: m.remarks.flash, Failure: m.remarks.failure, Status: m.status.parts()}
	if m.client.ReadOnly {
		state.Mode = "read-only"
	}
	current := m.window.Current
	for _, w := range m.window.Windows {
		state.Windows = append(state.Windows, statusbar.Window{Index: w.Number, Name: w.Name, Current: w.Number == current.Number, Marks: w.Marks(), Bell: w.Bell})
	}
	if current.Focused != nil {
		state.Focused = current.Focused.ID()
	}
	if top := m.top(); top != nil {
		state.Hints = top.Hints()
	} else if mode := m.window.frozen[current.Focused]; mode != nil {
		state.Mode, state.Hints = "copy", copyHints(mode)
	} else if key := m.KeyFor("pane close"); key != "" && current.Focused != nil && current.Focused.Info().State == mux.Ended {
		state.Hints = []view.Hint{{Key: key, Does: "close"}}
	}
	bar := screen.Text(image.Rectangle{}, m.views.Bar(state, m.size.X))
	bar.Rect = image.Rect(0, m.size.Y-len(bar.Rows), m.size.X, m.size.Y)
	if top := m.top(); top != nil && top.Placement() == view.Line && state.Failure != "" {
		bar.Rect = bar.Rect.Sub(image.Pt(0, m.size.Y-m.lineTop(top))) // above the dialog
	}
	return bar
}
