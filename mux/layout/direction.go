package layout

// Direction is a way to move the focus or a border.
type Direction string

// The four directions.
const (
	Left  Direction = "left"
	Right Direction = "right"
	Up    Direction = "up"
	Down  Direction = "down"
)

func (d Direction) axis() Axis {
	if d == Left || d == Right {
		return Columns
	}
	return Rows
}

func (d Direction) sign() int {
	if d == Left || d == Up {
		return -1
	}
	return 1
}

// Neighbours lists the panes that touch one side of a pane. Past the window's
// edge it wraps round to the far side, as tmux does.
func (n *Node) Neighbours(size Size, pane string, direction Direction) []string {
	path := n.path(pane)
	if path == nil {
		return nil
	}
	along, across := direction.axis(), Rows
	if along == Rows {
		across = Columns
	}
	_, whole := n.bounds(size).span(along)
	touches := func(first, second Rect) bool {
		start, length := first.span(along)
		next, _ := second.span(along)
		return (start+length+along.gap())%(whole+along.gap()) == next
	}
	from := n.rectOf(size, path[len(path)-1])
	var found []string
	for _, tile := range n.Arrange(size) {
		first, second := from, tile.Rect
		if direction.sign() < 0 {
			first, second = second, first
		}
		if tile.Pane != pane && touches(first, second) && overlap(from, tile.Rect, across) {
			found = append(found, tile.Pane)
		}
	}
	return found
}

func overlap(a, b Rect, axis Axis) bool {
	aStart, aLength := a.span(axis)
	bStart, bLength := b.span(axis)
	return aStart < bStart+bLength && bStart < aStart+aLength
}
