package layout

import "slices"

// Pages returns n alone if it gives every pane a tile of the least size. Otherwise it deals the panes, in order,
// onto grids that do. A window that is smaller than one such tile has a page for each pane.
func (n *Node) Pages(size, least Size) []*Node {
	cramped := func(t Tile) bool { return t.Rect.W < min(least.W, size.W) || t.Rect.H < min(least.H, size.H) }
	if n.isLeaf() || !slices.ContainsFunc(n.Arrange(size), cramped) {
		return []*Node{n}
	}
	across, down := max((size.W+Columns.gap())/(least.W+Columns.gap()), 1), max(size.H/least.H, 1)
	var pages []*Node
	for panes := range slices.Chunk(n.Panes(), across*down) {
		pages = append(pages, grid(panes, across))
	}
	return pages
}

// grid lays panes out in rows of so many.
func grid(panes []string, across int) *Node {
	if len(panes) == 1 {
		return Leaf(panes[0])
	}
	root := &Node{Axis: Rows, Weight: 1}
	for row := range slices.Chunk(panes, across) {
		root.Children = append(root.Children, line(Columns, row))
	}
	root.flatten()
	return root
}
