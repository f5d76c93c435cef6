// Package layout is the split tree of one window. It is pure: panes are ids,
// sizes are cells, and nothing here knows of processes or screens.
//
// A pane's top row is its title, which also divides it from the pane above.
// One column, which belongs to no pane, divides neighbours side by side.
package layout

import "slices"

// Axis is the way in which a split lines up its parts.
type Axis int

// The two axes.
const (
	Columns Axis = iota // side by side
	Rows                // one above another
)

// Node is a pane, or a split of two or more nodes. A split never holds a split
// of its own axis. Nodes are stored as JSON.
type Node struct {
	Pane     string  `json:"pane,omitempty"`
	Axis     Axis    `json:"axis,omitempty"`
	Children []*Node `json:"children,omitempty"`
	// Weight is this node's share of its parent, relative to its siblings.
	// Shares outlast a spell in a terminal too small to honour them.
	Weight float64 `json:"weight"`
}

// Leaf returns the layout of a single pane.
func Leaf(pane string) *Node { return &Node{Pane: pane, Weight: 1} }

func (n *Node) isLeaf() bool { return len(n.Children) == 0 }

// Panes lists the panes in reading order of the tree.
func (n *Node) Panes() []string {
	if n.isLeaf() {
		return []string{n.Pane}
	}
	var panes []string
	for _, child := range n.Children {
		panes = append(panes, child.Panes()...)
	}
	return panes
}

// Clone returns a copy that shares nothing with n.
func (n *Node) Clone() *Node {
	clone := *n
	clone.Children = nil
	for _, child := range n.Children {
		clone.Children = append(clone.Children, child.Clone())
	}
	return &clone
}

// path lists the nodes from n down to the pane, or nothing if it is not here.
func (n *Node) path(pane string) []*Node {
	if n.isLeaf() && n.Pane == pane {
		return []*Node{n}
	}
	for _, child := range n.Children {
		if below := child.path(pane); below != nil {
			return append([]*Node{n}, below...)
		}
	}
	return nil
}

// Cut says where a split puts the new pane. The zero Cut gives it the right half.
type Cut struct {
	Axis Axis
	// Before puts it on the left, or above.
	Before bool
	// Full takes its room from the whole window, along which it then runs.
	Full bool
	// Length is that of its terminal. A percentage is of what is split.
	Length Length
}

// Split gives a part of target's space to a new pane, in a window of this size.
func (n *Node) Split(size Size, target, pane string, cut Cut) {
	path := n.path(target)
	if path == nil {
		return
	}
	whole := path[len(path)-1]
	if cut.Full {
		whole = n
	}
	old, fresh := *whole, Leaf(pane)
	if old.Weight = 1; cut.Length.N > 0 {
		_, room := n.rectOf(size, whole).span(cut.Axis)
		share := cut.Length.Of(room-cut.Axis.title()) + 1 // with its divider or its title row
		fresh.Weight, old.Weight = float64(share), float64(max(room+cut.Axis.gap()-share, 1))
	}
	*whole = Node{Axis: cut.Axis, Weight: whole.Weight, Children: []*Node{&old, fresh}}
	if cut.Before {
		slices.Reverse(whole.Children)
	}
	n.flatten()
}

// Reorder fills the places with these panes, in the order of Panes.
func (n *Node) Reorder(panes []string) {
	n.walk(n.bounds(Size{}), func(node *Node, _ Rect) {
		if node.isLeaf() {
			node.Pane, panes = panes[0], panes[1:]
		}
	})
}

// Replace puts pane in the place of old.
func (n *Node) Replace(old, pane string) {
	if path := n.path(old); path != nil {
		path[len(path)-1].Pane = pane
	}
}

// Remove gives a pane's space to the sibling before it, or else after it.
// The only pane cannot be removed.
func (n *Node) Remove(pane string) {
	path := n.path(pane)
	if len(path) < 2 {
		return
	}
	leaf, parent := path[len(path)-1], path[len(path)-2]
	i := slices.Index(parent.Children, leaf)
	parent.Children = slices.Delete(parent.Children, i, i+1)
	sibling := parent.Children[max(i-1, 0)]
	sibling.Weight += leaf.Weight
	n.flatten()
}

// flatten restores the invariants of Node without changing anyone's share.
func (n *Node) flatten() {
	var children []*Node
	for _, child := range n.Children {
		child.flatten()
		if child.isLeaf() || child.Axis != n.Axis {
			children = append(children, child)
			continue
		}
		scale := child.Weight / child.totalWeight()
		for _, grandchild := range child.Children {
			grandchild.Weight *= scale
			children = append(children, grandchild)
		}
	}
	n.Children = children
	if len(children) == 1 {
		children[0].Weight = n.Weight
		*n = *children[0]
	}
}

func (n *Node) totalWeight() (total float64) {
	for _, child := range n.Children {
		total += child.Weight
	}
	return total
}
