package layout

import "slices"

// Edge is a border that can be moved: the one on the right of Pane (Columns),
// or the one below it (Rows), which is the title row of the next pane.
type Edge struct {
	Pane string
	Axis Axis
}

// EdgeAt finds the border drawn at a cell.
func EdgeAt(tiles []Tile, x, y int) (Edge, bool) {
	for _, tile := range tiles {
		if r := tile.Rect; x == r.X+r.W && r.Contains(x-1, y) {
			return Edge{tile.Pane, Columns}, true
		}
	}
	for _, tile := range tiles {
		if r := tile.Rect; y == r.Y+r.H && r.Contains(x, y-1) {
			return Edge{tile.Pane, Rows}, true
		}
	}
	return Edge{}, false
}

// Drag moves a border as near to the cell at x, y as the panes allow.
func (n *Node) Drag(size Size, edge Edge, x, y int) {
	path := n.path(edge.Pane)
	for depth := len(path) - 2; depth >= 0; depth-- {
		split := path[depth]
		i := slices.Index(split.Children, path[depth+1])
		if split.Axis != edge.Axis || i == len(split.Children)-1 {
			continue
		}
		start, length := n.rectOf(size, split.Children[i]).span(edge.Axis)
		goal, _ := Rect{X: x, Y: y}.span(edge.Axis)
		split.shift(n.rectOf(size, split), i, goal-start-length)
		return
	}
}

// Resize moves the border after a pane, or before it if it comes last, by a
// number of cells in a direction, as tmux's resize-pane does.
func (n *Node) Resize(size Size, pane string, direction Direction, cells int) {
	path := n.path(pane)
	for depth := len(path) - 2; depth >= 0; depth-- {
		if split := path[depth]; split.Axis == direction.axis() {
			i := min(slices.Index(split.Children, path[depth+1]), len(split.Children)-2)
			split.shift(n.rectOf(size, split), i, cells*direction.sign())
			return
		}
	}
}

// SetLength makes a pane's terminal this long, as far as its neighbours allow. A percentage is of the window.
func (n *Node) SetLength(size Size, pane string, axis Axis, length Length) {
	path := n.path(pane)
	for depth := len(path) - 2; depth >= 0; depth-- {
		if split := path[depth]; split.Axis == axis {
			_, whole := n.bounds(size).span(axis)
			_, now := n.rectOf(size, path[depth+1]).span(axis)
			i, growth := slices.Index(split.Children, path[depth+1]), length.Of(whole-axis.title())+axis.title()-now
			if i == len(split.Children)-1 {
				i, growth = i-1, -growth
			}
			split.shift(n.rectOf(size, split), i, growth)
			return
		}
	}
}

func (n *Node) rectOf(size Size, wanted *Node) (found Rect) {
	n.walk(n.bounds(size), func(node *Node, rect Rect) {
		if node == wanted {
			found = rect
		}
	})
	return found
}

// shift moves the border after child i. When the nearest child on the
// shrinking side is at its least, the one beyond it gives way.
func (n *Node) shift(rect Rect, i, cells int) {
	_, length := rect.span(n.Axis)
	shares := n.shares(length)
	taker, step := i, 1
	if cells < 0 {
		taker, step, cells = i+1, -1, -cells
	}
	for giver := taker + step; giver >= 0 && giver < len(shares); giver += step {
		given := min(cells, shares[giver]-n.Children[giver].least(n.Axis))
		shares[giver] -= given
		shares[taker] += given
		cells -= given
	}
	for j, child := range n.Children {
		child.Weight = float64(shares[j] + n.Axis.gap())
	}
}
