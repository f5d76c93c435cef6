package yamlfile

import (
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"
)

const maxDepth = 100

// checkNesting runs before the parser, whose time grows with the square of the depth.
func (f *File) checkNesting(tokens token.Tokens) error {
	brackets, dashes := 0, 0
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets = max(brackets-1, 0)
		}
		if t.Type == token.SequenceEntryType && t.Prev != nil && t.Prev.Position.Line == t.Position.Line {
			dashes++
		} else {
			dashes = 0
		}
		if brackets+dashes > maxDepth {
			return f.errorAt(t.Position.Line, "nested deeper than the limit of %d levels", maxDepth)
		}
	}
	return nil
}

// checkAliases refuses a document that its aliases would blow up.
func (f *File) checkAliases(maxSize int) error {
	if f.root == nil {
		return nil
	}
	size := expansion{limit: maxSize, anchors: map[string]int{}}
	ast.Walk(&size, f.root)
	if size.overAt != 0 {
		return f.errorAt(size.overAt, "aliases make the file larger than the limit of %d KiB", maxSize>>10)
	}
	return nil
}

// expansion adds up a document's size with its aliases written out.
type expansion struct {
	anchors map[string]int
	limit   int
	total   int
	overAt  int
}

func (e *expansion) Visit(node ast.Node) ast.Visitor {
	if node == nil || e.overAt != 0 {
		return nil
	}
	switch n := node.(type) {
	case *ast.AnchorNode:
		before := e.total
		ast.Walk(e, n.Value)
		e.anchors[n.Name.GetToken().Value] = e.total - before
		return nil
	case *ast.AliasNode:
		e.total += e.anchors[n.Value.GetToken().Value]
		if e.total > e.limit {
			e.overAt = lineOf(n)
		}
		return nil
	}
	e.total += 1 + len(node.GetToken().Value)
	return e
}
