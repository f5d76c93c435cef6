package tui

import (
	"fmt"
	"image"
	"strings"

	tea "charm.land/bubbletea/v2"

	"ragtime/tui/screen"
	"ragtime/tui/theme"
	"ragtime/tui/view"
)

// paneNumbers is the view that puts a key on each pane, and goes to the one that is pressed.
type paneNumbers struct{ m *model }

// keys has a key for each pane, in order, as far as they go.
func (n *paneNumbers) keys() string {
	keys := "0123456789abcdefghijklmnopqrstuvwxyz"[n.m.config.Tmux.PaneBaseIndex:]
	return keys[:min(len(keys), len(n.m.window.Current.Panes))]
}

func (*paneNumbers) Placement() view.Placement { return view.Line }
func (*paneNumbers) Hints() []view.Hint        { return nil }

func (n *paneNumbers) Update(msg tea.Msg) tea.Cmd {
	if key, ok := msg.(tea.KeyPressMsg); ok {
		n.m.Close(n)
		if i := strings.Index(n.keys(), key.Text); i >= 0 && len(key.Text) == 1 {
			n.m.Fail(n.m.client.viewer.Show(n.m.window.Current.Panes[i]))
		}
	}
	return nil
}

func (n *paneNumbers) Render(width, _ int) string {
	t := n.m.Theme()
	return theme.Spread(theme.Line{theme.S(t.Chip, " Go to pane ")}, t.Press("esc", "cancel "), width).On(t.Bar).Render()
}

// layers is a badge in the middle of each pane on show, with its key and its size.
func (n *paneNumbers) layers() (layers []screen.Layer) {
	const width = 9
	t, w := n.m.Theme(), &n.m.window
	for i, key := range n.keys() {
		p, style := w.Current.Panes[i], t.Chip
		if p == w.Current.Focused {
			style = t.WarnChip
		}
		content := w.content(p)
		var lines []theme.Line
		for _, text := range []string{"", string(key), fmt.Sprintf("%dx%d", content.Dx(), content.Dy())} {
			lines = append(lines, theme.Line{theme.Space((width - len(text)) / 2), {Text: text}}.Fit(width).On(style))
		}
		if content.Dy() < len(lines) || content.Dx() < width {
			lines = []theme.Line{{theme.S(style, " "+string(key)+" ")}}
		}
		size := image.Pt(lines[0].Width(), len(lines))
		badge := image.Rectangle{Max: size}.Add(content.Min.Add(content.Size().Sub(size).Div(2)))
		layers = append(layers, screen.Text(badge.Intersect(content), theme.Render(lines)))
	}
	return layers
}
