package yamlfile

import (
	"reflect"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"
	"github.com/kballard/go-shellquote"
)

// asMeant turns a value that people write in another form into the one that a field takes.
func asMeant(node ast.Node, field reflect.StructField) ast.Node {
	t := field.Type
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch n := node.(type) {
	case *ast.StringNode:
		word := map[string]string{"on": "true", "yes": "true", "off": "false", "no": "false"}[strings.ToLower(n.Value)]
		if word != "" && (t.Kind() == reflect.Bool || field.Tag.Get("loose") == "bool") {
			return ast.Bool(token.New(word, word, n.Token.Position))
		}
	case *ast.SequenceNode:
		if script, ok := scriptOf(n); ok && field.Tag.Get("loose") == "script" {
			return ast.String(token.DoubleQuote(script, script, n.GetToken().Position))
		}
	}
	return node
}

// isFolded reports whether a value is text of several lines with no mark that says how they are meant.
func isFolded(node ast.Node) bool {
	text, ok := node.(*ast.StringNode)
	return ok && text.Token.Type == token.StringType && strings.Contains(strings.TrimSpace(text.Token.Origin), "\n")
}

// scriptOf joins a list of commands into a script for sh -e, which then fails if any of them does.
func scriptOf(list *ast.SequenceNode) (script string, ok bool) {
	var lines []string
	for _, item := range list.Values {
		if _, isScalar := item.(ast.ScalarNode); !isScalar || item.Type() == ast.NullType || item.Type() == ast.AliasType {
			return "", false
		}
		line := item.GetToken().Value
		if block, isBlock := item.(*ast.LiteralNode); isBlock {
			line = block.Value.Value
		}
		// sh -e goes on after `a && b` or `! a` has failed, but not after an eval.
		if line = strings.TrimSpace(line); strings.ContainsAny(line, "&!\n") {
			line = "eval " + shellquote.Join(line)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n"), true
}
