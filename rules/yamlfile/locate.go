package yamlfile

import (
	"strconv"

	"github.com/goccy/go-yaml/ast"
)

// Line is the line of the key or list item at a path such as "agents", "0", "name",
// or of the nearest part above it that exists.
func (f *File) Line(path ...string) int {
	_, line := f.find(path)
	return line
}

// TextLine is the line on which the text of the string at path starts: for a `|` block, the line after its key.
func (f *File) TextLine(path ...string) int {
	node, line := f.find(path)
	switch node.(type) {
	case nil:
		return line
	case *ast.LiteralNode:
		return lineOf(node) + 1
	}
	return lineOf(node)
}

func (f *File) find(path []string) (ast.Node, int) {
	node, line := bare(f.root), 1
	for _, step := range path {
		var next ast.Node
		for _, entry := range entries(node) {
			if keyOf(entry) == step {
				next, line = entry.Value, lineOf(entry.Key)
			}
		}
		if list, ok := node.(*ast.SequenceNode); ok {
			if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(list.Values) {
				next, line = list.Values[i], lineOf(list.Values[i])
			}
		}
		node = bare(next)
	}
	return node, line
}

// bare looks through anchors and tags.
func bare(node ast.Node) ast.Node {
	switch n := node.(type) {
	case *ast.AnchorNode:
		return bare(n.Value)
	case *ast.TagNode:
		return bare(n.Value)
	}
	return node
}

func entries(node ast.Node) []*ast.MappingValueNode {
	switch n := node.(type) {
	case *ast.MappingNode:
		return n.Values
	case *ast.MappingValueNode:
		return []*ast.MappingValueNode{n}
	}
	return nil
}

func keyOf(entry *ast.MappingValueNode) string { return entry.Key.GetToken().Value }

func lineOf(node ast.Node) int { return node.GetToken().Position.Line }

// Has reports whether the file gives a value at a path.
func (f *File) Has(path ...string) bool {
	node, _ := f.find(path)
	return node != nil
}

// IsList reports whether the value at a path is a list.
func (f *File) IsList(path ...string) bool {
	node, _ := f.find(path)
	_, isList := node.(*ast.SequenceNode)
	return isList
}
