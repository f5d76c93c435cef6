package rulefile

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"ragtime/rules/lib"
	"ragtime/rules/yamlfile"
)

type actionSpec struct {
	Type   string `yaml:"type"`
	Script string `yaml:"script"`
}

// Script is an action. Its positions are lines of the YAML file.
type Script struct {
	source
	prepare func() error // compiles it, the first time
}

// source is a script or a module.
type source struct {
	file   string
	line   int
	unit   lib.Unit
	tables []string // those that it names literally
}

func (r *Rule) script(a actionSpec, at Path) (*Script, error) {
	if a.Type != "" && a.Type != "starlark" {
		return nil, r.Errorf(at.Key("type"), "unknown type %q; %s", a.Type, yamlfile.Hint(a.Type, []string{"starlark"}))
	}
	if strings.TrimSpace(a.Script) == "" {
		return nil, r.Errorf(at, "an action needs a `script`")
	}
	s := &Script{source: source{file: r.File.Name, line: r.File.TextLine(at.Key("script")...)}}
	s.prepare = sync.OnceValue(func() error { return s.build(a.Script, r.Modules) })
	return s, nil
}

func (s *Script) build(text string, modules *Modules) error {
	event := &syntax.Ident{Name: lib.EventName}
	tree, err := s.compile(text, event)
	if err != nil {
		return err
	}
	if isAssigned(tree, event) { // then it may hold anything
		event = nil
	}
	if err := s.inspect(tree, event); err != nil {
		return err
	}
	loads, _ := splitLoads(tree.Stmts)
	linking.Lock()
	defer linking.Unlock()
	return modules.link(&s.source, loads)
}

func (s *source) parse(text string) (*syntax.File, error) {
	options := syntax.FileOptions{Set: true, While: true}
	tree, err := options.Parse(s.file, syntax.FilePortion{Content: []byte(text), FirstLine: int32(s.line), FirstCol: 1}, 0)
	if err != nil {
		return nil, s.explain(err, text)
	}
	syntax.Walk(tree, boundSizes)
	return tree, nil
}

// compile makes a script the body of a function. Calling that costs far less than starting a module
// for each event, and lets a script return early.
func (s *Script) compile(text string, event *syntax.Ident) (*syntax.File, error) {
	tree, err := s.parse(text)
	if err != nil {
		return nil, err
	}
	start := syntax.MakePosition(&s.file, int32(s.line), 1)
	loads, body := splitLoads(tree.Stmts)
	body = append(body, &syntax.ReturnStmt{Return: start}) // it may be all comments
	tree.Stmts = append(loads, &syntax.DefStmt{Def: start, Name: &syntax.Ident{NamePos: start, Name: lib.ScriptName}, Params: []syntax.Expr{event}, Body: body})
	if s.unit.Program, err = starlark.FileProgram(tree, lib.Library().Has); err != nil {
		return nil, s.locate(err)
	}
	return tree, nil
}

// inspect notes what the code uses, and finds a misspelt member of the library before the line runs.
// event is the parameter that holds the event, if there is one.
func (s *source) inspect(tree *syntax.File, event *syntax.Ident) (err error) {
	syntax.Walk(tree, func(node syntax.Node) bool {
		if err != nil {
			return false
		}
		switch n := node.(type) {
		case *syntax.DotExpr:
			name := predeclared(n.X)
			if refersTo(n.X, event) {
				name = lib.EventName
			}
			if owner, ok := lib.Library()[name].(starlark.HasAttrs); ok && !slices.Contains(owner.AttrNames(), n.Name.Name) {
				err = s.errorAt(n.Dot, "%s has no .%s; %s", name, n.Name.Name, yamlfile.Hint(n.Name.Name, owner.AttrNames()))
			}
		case *syntax.CallExpr:
			if table, ok := namedTable(n); ok {
				s.tables = append(s.tables, table)
			}
		}
		return true
	})
	return err
}

// refersTo reports whether a node is a use of the variable.
func refersTo(node syntax.Node, variable *syntax.Ident) bool {
	id, ok := node.(*syntax.Ident)
	if !ok || variable == nil {
		return false
	}
	binding, ok := id.Binding.(*resolve.Binding)
	return ok && binding.First == variable
}

// isAssigned reports whether an assignment or a loop gives the variable a value.
func isAssigned(tree *syntax.File, variable *syntax.Ident) (found bool) {
	inTarget := func(node syntax.Node) bool {
		switch node.(type) {
		case *syntax.DotExpr, *syntax.IndexExpr:
			return false
		}
		found = found || refersTo(node, variable)
		return true
	}
	syntax.Walk(tree, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.AssignStmt:
			syntax.Walk(n.LHS, inTarget)
		case *syntax.ForStmt:
			syntax.Walk(n.Vars, inTarget)
		}
		return true
	})
	return found
}

// predeclared returns the name of the library that an expression is, or "".
func predeclared(e syntax.Expr) string {
	if id, ok := e.(*syntax.Ident); ok {
		if binding, ok := id.Binding.(*resolve.Binding); ok && binding.Scope == resolve.Predeclared {
			return id.Name
		}
	}
	return ""
}

// namedTable recognises db.table("name").
func namedTable(call *syntax.CallExpr) (string, bool) {
	if dot, ok := call.Fn.(*syntax.DotExpr); ok && predeclared(dot.X) == "db" && len(call.Args) == 1 {
		if literal, ok := call.Args[0].(*syntax.Literal); ok {
			name, ok := literal.Value.(string)
			return name, ok
		}
	}
	return "", false
}

// Failure is a script's error, at its line.
type Failure struct {
	At    *yamlfile.Error
	cause error
}

func (f *Failure) Error() string { return f.At.Error() }
func (f *Failure) Unwrap() error { return f.cause }

// Run runs the script. An error is a *Failure, which may wrap a *lib.Refusal.
func (s *Script) Run(run *lib.Run) error {
	err := s.prepare()
	if err == nil {
		err = run.Exec(&s.unit)
	}
	if err != nil {
		return &Failure{s.locate(err), err}
	}
	return nil
}

// explain adds the way out to a syntax error that comes from a habit of Python.
func (s *source) explain(err error, text string) *yamlfile.Error {
	e := s.locate(err)
	lines := strings.Split(text, "\n")
	line := lines[min(e.Line-s.line, len(lines)-1)]
	switch word, _, _ := strings.Cut(strings.TrimPrefix(e.Cause, "got "), ","); {
	case word == "is":
		e.Cause = "Starlark has no `is`: use == or !="
	case word == "import" || word == "from":
		e.Cause = "Starlark has no `import`: json, time, db, agents and response are already there"
	case word == "try" || word == "raise" || word == "assert":
		e.Cause = "Starlark has no `" + word + "`: test first, and call reject(why) to refuse"
	case word == "string literal" && (strings.Contains(line, `f"`) || strings.Contains(line, "f'")):
		e.Cause += `; Starlark has no f-strings: use "%s" % value`
	}
	return e
}

func (s *source) locate(err error) *yamlfile.Error {
	if e, ok := errors.AsType[syntax.Error](err); ok {
		return s.errorAt(e.Pos, "%s", e.Msg)
	}
	if list, ok := errors.AsType[resolve.ErrorList](err); ok {
		return s.errorAt(list[0].Pos, "%s", list[0].Msg)
	}
	if e, ok := errors.AsType[*starlark.EvalError](err); ok {
		if inner, ok := errors.AsType[*starlark.EvalError](e.Unwrap()); ok { // from a module's top level
			e = inner
		}
		return s.locateIn(e)
	}
	return s.errorAt(syntax.Position{}, "%v", err)
}

// locateIn puts an error at the last line that ran in the script's own folder, since a built-in module is not its author's to mend.
func (s *source) locateIn(e *starlark.EvalError) *yamlfile.Error {
	var inside string
	for _, frame := range slices.Backward(e.CallStack) {
		switch file := frame.Pos.Filename(); {
		case frame.Pos.Line <= 0: // a function of the library
		case filepath.Dir(file) == filepath.Dir(s.file):
			return &yamlfile.Error{File: file, Line: int(frame.Pos.Line), Cause: e.Msg + inside}
		case inside == "":
			inside = fmt.Sprintf(" (in %s:%d)", file, frame.Pos.Line)
		}
	}
	return s.errorAt(syntax.Position{}, "%s%s", e.Msg, inside)
}

func (s *source) errorAt(pos syntax.Position, format string, args ...any) *yamlfile.Error {
	return &yamlfile.Error{File: s.file, Line: max(int(pos.Line), s.line), Cause: fmt.Sprintf(format, args...)}
}
