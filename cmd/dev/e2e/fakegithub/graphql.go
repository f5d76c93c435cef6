package fakegithub

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
)

type graphQL struct {
	Query     string
	Variables map[string]any
}

// A field of an object is a JSON value, an object, a list of them, a connection, a refusal, or a resolver of one of these.
type (
	object     map[string]any
	resolver   func(args map[string]any) any
	connection struct {
		nodes []object
		more  object
	}
	refusal struct {
		Type    string `json:"type"`
		Message string `json:"message"`
		Path    []any  `json:"path"`
	}
)

// abstract are the interfaces and unions that fragments are on. Each is used only where every object has it.
var abstract = []string{"Node", "Comment", "RequirableByPullRequest", "StatusCheckRollupContext"}

type execution struct {
	document  *ast.QueryDocument
	variables map[string]any
	refusals  []refusal
}

func (s *Server) answer(asked graphQL) (body string, points int) {
	answer := object{}
	if document, err := parser.ParseQuery(&ast.Source{Input: asked.Query}); err != nil {
		answer["errors"] = []refusal{{Message: err.Error()}}
	} else if len(document.Operations) == 0 { // as from a client that was killed
		answer["errors"] = []refusal{{Message: "no query"}}
	} else {
		e, fields := &execution{document: document, variables: asked.Variables}, document.Operations[0].SelectionSet
		points = max(1, int(math.Round(float64(e.fetches(fields, 1))/100)))
		if e.refusals == nil {
			answer["data"] = e.value(s.top(points), fields, nil, nil)
		}
		if e.refusals != nil {
			answer["errors"] = e.refusals
		}
	}
	encoded, err := json.Marshal(answer)
	return must(string(encoded), err), points
}

// fields returns those that apply to a type, or with "" to any.
func (e *execution) fields(set ast.SelectionSet, typeName string) (fields []*ast.Field) {
	for _, selection := range set {
		var on string
		var inner ast.SelectionSet
		switch s := selection.(type) {
		case *ast.Field:
			fields = append(fields, s)
		case *ast.InlineFragment:
			on, inner = s.TypeCondition, s.SelectionSet
		case *ast.FragmentSpread:
			fragment := e.document.Fragments.ForName(s.Name)
			on, inner = fragment.TypeCondition, fragment.SelectionSet
		}
		if typeName == "" || on == typeName || slices.Contains(abstract, on) {
			fields = append(fields, e.fields(inner, typeName)...)
		}
	}
	return fields
}

func (e *execution) arguments(f *ast.Field) map[string]any {
	args := map[string]any{}
	for _, a := range f.Arguments {
		value, err := a.Value.Value(e.variables)
		must("", err)
		args[a.Name] = value
	}
	return args
}

// whole reads a number from a query or from JSON.
func whole(value any) int {
	n, _ := strconv.Atoi(fmt.Sprint(value))
	return n
}

// fetches counts the connections that a query may read, taking every page to be full.
func (e *execution) fetches(set ast.SelectionSet, times int) (count int) {
	for _, f := range e.fields(set, "") {
		args := e.arguments(f)
		size := whole(args["first"]) + whole(args["last"])
		if size > 100 || times*size > 500_000 {
			e.refusals = append(e.refusals, refusal{Type: "EXCESSIVE_PAGINATION", Message: "too much is asked of " + f.Name})
		}
		if size > 0 {
			count += times
		}
		count += e.fetches(f.SelectionSet, times*max(size, 1))
	}
	return count
}

func (e *execution) value(value any, set ast.SelectionSet, args map[string]any, path []any) any {
	switch v := value.(type) {
	case resolver:
		return e.value(v(args), set, args, path)
	case refusal:
		v.Path = slices.Clone(path)
		e.refusals = append(e.refusals, v)
		return nil
	case connection:
		return e.value(v.page(args), set, nil, path)
	case []object:
		list := []any{}
		for i, each := range v {
			list = append(list, e.value(each, set, nil, append(path, i)))
		}
		return list
	case object:
		out := map[string]any{}
		typeName, _ := v["__typename"].(string)
		for _, f := range e.fields(set, typeName) {
			field, known := v[f.Name]
			if !known {
				field = refusal{Message: fmt.Sprintf("the fake's %s has no %s", typeName, f.Name)}
			}
			out[f.Alias] = e.value(field, f.SelectionSet, e.arguments(f), append(path, f.Alias))
		}
		return out
	}
	return value
}

func (c connection) page(args map[string]any) any {
	from, to := min(whole(args["after"]), len(c.nodes)), len(c.nodes)
	switch first, last := whole(args["first"]), whole(args["last"]); {
	case first > 0:
		to = min(to, from+first)
	case last > 0:
		from = max(from, to-last)
	default:
		return refusal{Type: "MISSING_PAGINATION_BOUNDARIES", Message: "a connection needs first or last"}
	}
	info := object{"hasNextPage": to < len(c.nodes), "endCursor": nil}
	if to > from {
		info["endCursor"] = strconv.Itoa(to)
	}
	page := object{"nodes": c.nodes[from:to], "totalCount": len(c.nodes), "pageInfo": info}
	maps.Copy(page, c.more)
	return page
}
