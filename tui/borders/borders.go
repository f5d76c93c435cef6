// Package borders draws what lies between panes: a title row above each, and dividers between neighbours.
package borders

import (
	"image"
	"slices"

	"ragtime/term"
	"ragtime/tui/screen"
	"ragtime/tui/theme"
)

// Box is a pane's place on the screen, title row included.
type Box struct {
	Rect  image.Rectangle
	Title Title
}

// Layers draws the borders of boxes that tile a window, in an area that may be larger.
func Layers(t *theme.Theme, boxes []Box, area image.Rectangle) []screen.Layer {
	var window, focused image.Rectangle
	for _, box := range boxes {
		window = window.Union(box.Rect)
		if box.Title.Focused {
			focused = box.Rect
		}
	}
	plain, lit := screen.Pen(t.Border), screen.Pen(t.Focus)
	layers := outside(plain, window, area)
	for _, box := range boxes {
		r := box.Rect
		layers = append(layers, screen.Text(image.Rect(r.Min.X, r.Min.Y, r.Max.X, r.Min.Y+1), box.Title.line(t, r.Dx()).Render()))
		if r.Max.X == window.Max.X {
			continue
		}
		divider := screen.Layer{Rect: image.Rect(r.Max.X, r.Min.Y, r.Max.X+1, r.Max.Y)}
		for y := r.Min.Y; y < r.Max.Y; y++ {
			pen := plain
			if y >= focused.Min.Y && y < focused.Max.Y && (r.Max.X == focused.Max.X || r.Max.X == focused.Min.X-1) {
				pen = lit
			}
			divider.Rows = append(divider.Rows, []term.Cell{term.NewCell(junction(boxes, image.Pt(r.Max.X, y)), pen)})
		}
		layers = append(layers, divider)
	}
	return layers
}

// junction is the piece of a divider that meets the title rows beside it.
func junction(boxes []Box, at image.Point) string {
	var left, right, above bool
	for _, box := range boxes {
		r := box.Rect
		left = left || r.Max.X == at.X && r.Min.Y == at.Y
		right = right || r.Min.X == at.X+1 && r.Min.Y == at.Y
		above = above || r.Max.X == at.X && r.Min.Y < at.Y && at.Y <= r.Max.Y
	}
	switch {
	case !above:
		return "┬"
	case left && right:
		return "┼"
	case left:
		return "┤"
	case right:
		return "├"
	}
	return "│"
}

// outside dots the part of the area that a smaller client's window leaves empty.
func outside(pen term.Style, window, area image.Rectangle) []screen.Layer {
	dot := term.NewCell("·", pen)
	return []screen.Layer{
		filled(image.Rect(window.Max.X, area.Min.Y, area.Max.X, area.Max.Y), dot),
		filled(image.Rect(area.Min.X, window.Max.Y, area.Max.X, area.Max.Y), dot),
	}
}

// Upright is the divider beside the sidebar. It is heavy while the sidebar has the keys.
func Upright(t *theme.Theme, x, height int, focused bool) screen.Layer {
	cell := term.NewCell("│", screen.Pen(t.Border))
	if focused {
		cell = term.NewCell("┃", screen.Pen(t.Focus))
	}
	return filled(image.Rect(x, 0, x+1, height), cell)
}

func filled(r image.Rectangle, cell term.Cell) screen.Layer {
	row := slices.Repeat([]term.Cell{cell}, r.Dx())
	return screen.Layer{Rect: r, Rows: slices.Repeat([][]term.Cell{row}, r.Dy())}
}
