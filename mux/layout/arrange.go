package layout

import "math"

// The least that a pane can be given: a wide character, under a title row.
const (
	minWidth  = 2
	minHeight = 2
)

// Size is an extent in cells.
type Size struct {
	W int `json:"w"`
	H int `json:"h"`
}

// Rect is an area in cells, counted from the window's top left corner.
type Rect struct{ X, Y, W, H int }

// Contains reports whether the cell at x, y lies in r.
func (r Rect) Contains(x, y int) bool {
	return x >= r.X && x < r.X+r.W && y >= r.Y && y < r.Y+r.H
}

// Content is r without its title row: the area of the pane's terminal.
func (r Rect) Content() Rect { return Rect{r.X, r.Y + 1, r.W, r.H - 1} }

// span is r's start and length along an axis.
func (r Rect) span(axis Axis) (start, length int) {
	if axis == Columns {
		return r.X, r.W
	}
	return r.Y, r.H
}

// gap is the number of cells between two neighbours.
func (a Axis) gap() int {
	if a == Columns {
		return 1
	}
	return 0
}

// title is the number of a pane's cells, along the axis, that are not its terminal's.
func (a Axis) title() int { return 1 - a.gap() }

// Tile is the place of one pane, title row included.
type Tile struct {
	Pane string
	Rect Rect
}

// Fits reports whether every pane can be shown in a window of this size.
func (n *Node) Fits(size Size) bool {
	return n.least(Columns) <= size.W && n.least(Rows) <= size.H
}

// least is the smallest length that n can have along an axis.
func (n *Node) least(axis Axis) int {
	if n.isLeaf() {
		if axis == Columns {
			return minWidth
		}
		return minHeight
	}
	sum, largest := axis.gap()*(len(n.Children)-1), 0
	for _, child := range n.Children {
		least := child.least(axis)
		sum, largest = sum+least, max(largest, least)
	}
	if n.Axis == axis {
		return sum
	}
	return largest
}

// Arrange places the panes, in the order of Panes. They and their dividers
// cover the window exactly if the layout Fits, and overflow it otherwise.
func (n *Node) Arrange(size Size) []Tile {
	var tiles []Tile
	n.walk(n.bounds(size), func(node *Node, rect Rect) {
		if node.isLeaf() {
			tiles = append(tiles, Tile{node.Pane, rect})
		}
	})
	return tiles
}

func (n *Node) bounds(size Size) Rect {
	return Rect{W: max(size.W, n.least(Columns)), H: max(size.H, n.least(Rows))}
}

func (n *Node) walk(rect Rect, visit func(*Node, Rect)) {
	visit(n, rect)
	start, length := rect.span(n.Axis)
	for i, share := range n.shares(length) {
		part := rect
		if n.Axis == Columns {
			part.X, part.W = start, share
		} else {
			part.Y, part.H = start, share
		}
		n.Children[i].walk(part, visit)
		start += share + n.Axis.gap()
	}
}

// shares divides a length among the children by weight, none below its least.
// Each share is reckoned with the gap after it, so that splitting or closing a
// pane moves no other pane's edges.
func (n *Node) shares(length int) []int {
	gap, total := n.Axis.gap(), n.totalWeight()
	reserved := n.least(n.Axis) + gap
	shares := make([]int, len(n.Children))
	start, weight := 0, 0.0
	for i, child := range n.Children {
		least := child.least(n.Axis) + gap
		reserved -= least
		weight += child.Weight
		end := int(math.Round(weight/total*float64(length+gap) + 1e-6))
		end = min(max(end, start+least), length+gap-reserved)
		shares[i], start = end-start-gap, end
	}
	return shares
}
