package borders

import (
	"image"
	"strings"
	"testing"

	"ragtime/mux/agent"
	"ragtime/term"
	"ragtime/term/paint"
	"ragtime/tui/theme"
)

func TestDividersMeetTitleRows(t *testing.T) {
	box := func(name string, x0, y0, x1, y1 int) Box {
		return Box{Rect: image.Rect(x0, y0, x1, y1), Title: Title{Name: name, Focused: name == "d"}}
	}
	frame := paint.NewFrame(19, 7)
	boxes := []Box{
		box("a", 0, 0, 5, 2), box("b", 0, 2, 5, 6),
		box("c", 6, 0, 11, 2), box("d", 6, 2, 11, 4), box("e", 6, 4, 11, 6), box("f", 12, 0, 17, 6),
	}
	for _, layer := range Layers(theme.New(theme.Plain), boxes, frame.Bounds()) {
		for y, row := range layer.Rows {
			frame.SetRow(layer.Rect.Min.X, layer.Rect.Min.Y+y, layer.Rect.Dx(), row)
		}
	}
	got := "\n"
	for y := range 7 {
		got += term.Row{Cells: frame.Row(y)}.Text() + "\n"
	}
	const want = `
 a ──┬ c ──┬ f ──··
     │     │     ··
 b ──┼ d ━━┤     ··
     │     │     ··
     ├ e ──┤     ··
     │     │     ··
···················
`
	if got != want {
		t.Errorf("got%s", got)
	}
}

func TestATitleGivesUpFiguresBeforeItsStateAndName(t *testing.T) {
	percent, cost := 41.2, 0.82
	title := Title{Name: "lead\x07", Session: agent.Session{State: agent.Working, Usage: agent.Usage{ContextPercent: &percent, CostUSD: &cost}}}
	for width, want := range map[int]string{40: " lead ● working ─ $0.82 ─ 41% context ──", 26: " lead ● working ─ $0.82 ──", 12: " lead ● ────"} {
		if got := title.line(theme.New(theme.Dark), width).String(); got != want {
			t.Errorf("at %d: got %q, want %q", width, got, want)
		}
	}
	title.Name, title.Tags = strings.Repeat("日本", 8), []string{"copy 0/10", "zoom"}
	for width := range 90 {
		if got := title.line(theme.New(theme.Dark), width).Width(); got != width {
			t.Errorf("%d cells wide in a room of %d", got, width)
		}
	}
}
