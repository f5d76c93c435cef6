package layout

import "math"

// Preset is a way to lay panes out evenly. The names are tmux's.
type Preset string

// The presets. In the two main ones, the first pane has half of the window.
const (
	EvenHorizontal Preset = "even-horizontal"
	EvenVertical   Preset = "even-vertical"
	MainHorizontal Preset = "main-horizontal"
	MainVertical   Preset = "main-vertical"
	Tiled          Preset = "tiled"
)

// Presets lists the presets in the order in which a key cycles through them.
func Presets() []Preset {
	return []Preset{EvenHorizontal, EvenVertical, MainHorizontal, MainVertical, Tiled}
}

// Build lays out one or more panes, keeping their order.
func (p Preset) Build(panes []string) *Node {
	if len(panes) == 1 {
		return Leaf(panes[0])
	}
	var root *Node
	switch p {
	case EvenHorizontal:
		root = line(Columns, panes)
	case EvenVertical:
		root = line(Rows, panes)
	case MainHorizontal:
		root = &Node{Axis: Rows, Children: []*Node{Leaf(panes[0]), line(Columns, panes[1:])}}
	case MainVertical:
		root = &Node{Axis: Columns, Children: []*Node{Leaf(panes[0]), line(Rows, panes[1:])}}
	default:
		return grid(panes, int(math.Ceil(math.Sqrt(float64(len(panes))))))
	}
	root.Weight = 1
	root.flatten()
	return root
}

func line(axis Axis, panes []string) *Node {
	node := &Node{Axis: axis, Weight: 1}
	for _, pane := range panes {
		node.Children = append(node.Children, Leaf(pane))
	}
	return node
}
