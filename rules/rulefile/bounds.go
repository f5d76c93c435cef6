package rulefile

import (
	"slices"

	"go.starlark.net/syntax"

	"ragtime/rules/lib"
)

// These make text of their arguments.
var (
	textFunctions = []string{"str", "repr", "print", "log", "fail"}
	textMethods   = []string{"format", "join"}
)

// boundSizes puts a check before each step that can make a huge value out of small ones, since the
// interpreter has no hook on an operator or a method.
func boundSizes(node syntax.Node) bool {
	switch n := node.(type) {
	case *syntax.BinaryExpr:
		switch n.Op {
		case syntax.STAR: // x * y becomes times(x, y) * 1
			n.X = callOf(lib.TimesName, n.OpPos, n.X, n.Y)
			n.Y = &syntax.Literal{Token: syntax.INT, TokenPos: n.OpPos, Raw: "1", Value: int64(1)}
		case syntax.PERCENT:
			n.Y = callOf(lib.TextName, n.OpPos, n.Y)
		default:
		}
	case *syntax.AssignStmt:
		if name, ok := n.LHS.(*syntax.Ident); ok && n.Op == syntax.STAR_EQ {
			n.Op, n.RHS = syntax.EQ, callOf(lib.TimesName, n.OpPos, &syntax.Ident{NamePos: name.NamePos, Name: name.Name}, n.RHS)
		}
	case *syntax.CallExpr:
		if makesText(n.Fn) {
			for i := range n.Args {
				value := argumentValue(&n.Args[i])
				*value = callOf(lib.TextName, n.Lparen, *value)
			}
		}
	}
	return true
}

func makesText(fn syntax.Expr) bool {
	if method, ok := fn.(*syntax.DotExpr); ok {
		return slices.Contains(textMethods, method.Name.Name)
	}
	name, ok := fn.(*syntax.Ident)
	return ok && slices.Contains(textFunctions, name.Name)
}

// argumentValue finds x in the arguments x, name=x, *x and **x.
func argumentValue(arg *syntax.Expr) *syntax.Expr {
	if named, ok := (*arg).(*syntax.BinaryExpr); ok && named.Op == syntax.EQ {
		return &named.Y
	}
	if spread, ok := (*arg).(*syntax.UnaryExpr); ok && (spread.Op == syntax.STAR || spread.Op == syntax.STARSTAR) {
		return &spread.X
	}
	return arg
}

func callOf(name string, at syntax.Position, args ...syntax.Expr) syntax.Expr {
	return &syntax.CallExpr{Fn: &syntax.Ident{NamePos: at, Name: name}, Lparen: at, Args: args, Rparen: at}
}
