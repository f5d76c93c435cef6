// Package borders draws what lies between panes: a title row above each, and dividers between neighbours.
package borders

import (
	"image"

	"ragtime/term"
	"ragtime/tui/screen"
	"ragtime/tui/theme"
)

// Box is a pane's place on the screen, title row included.
type Box struct {
	Rect  image.Rectangle
	Title Title
}

// Layers draws the borders of boxes that tile a window.
func Layers(t *theme.Theme, boxes []Box) []screen.Layer {
	var window, focused image.Rectangle
	for _, box := range boxes {
		window = window.Union(box.Rect)
		if box.Title.Focused {
			focused = box.Rect
		}
	}
	plain, lit := screen.Pen(t.Border), screen.Pen(t.Focus)
	var layers []screen.Layer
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

// Upright is a plain divider, such as the one beside the sidebar.
func Upright(t *theme.Theme, x, height int) screen.Layer {
	layer := screen.Layer{Rect: image.Rect(x, 0, x+1, height)}
	row := []term.Cell{term.NewCell("│", screen.Pen(t.Border))}
	for range height {
		layer.Rows = append(layer.Rows, row)
	}
	return layer
}
