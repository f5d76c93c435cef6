package rulefile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"ragtime/cmd/yamlfile"
	"ragtime/rules/lib"
)

type actionSpec struct {
	Type   string `yaml:"type"`
	Script string `yaml:"script"`
}

// Script is a compiled action. Its positions are lines of the YAML file.
type Script struct {
	// Privileged is the first use of a name that is closed to a confined rule, or nil.
	Privileged *yamlfile.Error

	file    string
	line    int
	program *starlark.Program
	names   lib.Names // only those that it uses
	tables  []string  // those that it names literally
}

func (r *Rule) script(a actionSpec, at Path, library lib.Names) (*Script, error) {
	if a.Type != "" && a.Type != "starlark" {
		return nil, r.Errorf(at.Key("type"), "unknown type %q; %s", a.Type, yamlfile.Hint(a.Type, []string{"starlark"}))
	}
	if strings.TrimSpace(a.Script) == "" {
		return nil, r.Errorf(at, "an action needs a `script`")
	}
	s := &Script{file: r.File.Name, line: r.File.TextLine(at.Key("script")...), names: lib.Names{}}
	options := syntax.FileOptions{Set: true, While: true, TopLevelControl: true, GlobalReassign: true}
	text := syntax.FilePortion{Content: []byte(a.Script), FirstLine: int32(s.line), FirstCol: 1}
	tree, program, err := starlark.SourceProgramOptions(&options, s.file, text, func(name string) bool {
		if library.Has(name) {
			s.names[name] = library[name]
		}
		return library.Has(name)
	})
	if err != nil {
		return nil, s.locate(err)
	}
	s.program = program
	return s, s.inspect(tree)
}

// inspect notes what the script uses, and finds a misspelt member of a module before the line runs.
func (s *Script) inspect(tree *syntax.File) (err error) {
	syntax.Walk(tree, func(node syntax.Node) bool {
		if err != nil {
			return false
		}
		switch n := node.(type) {
		case *syntax.LoadStmt:
			err = s.errorAt(n.Load, "a rule cannot load other files")
		case *syntax.Ident:
			if name := predeclared(n); s.Privileged == nil && lib.NeedsTrust(name) {
				s.Privileged = s.errorAt(n.NamePos, "using %s %v", name, lib.ErrUntrusted)
			}
		case *syntax.DotExpr:
			name := predeclared(n.X)
			if owner, ok := s.names[name].(starlark.HasAttrs); ok && !slices.Contains(owner.AttrNames(), n.Name.Name) {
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
func (s *Script) Run(run *lib.Run) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = &Failure{At: s.locate(fmt.Errorf("internal error: %v", p))}
		}
	}()
	if err := run.Exec(s.names, s.program); err != nil {
		return &Failure{s.locate(err), err}
	}
	return nil
}

func (s *Script) locate(err error) *yamlfile.Error {
	if e, ok := errors.AsType[syntax.Error](err); ok {
		return s.errorAt(e.Pos, "%s", e.Msg)
	}
	if list, ok := errors.AsType[resolve.ErrorList](err); ok {
		return s.errorAt(list[0].Pos, "%s", list[0].Msg)
	}
	if e, ok := errors.AsType[*starlark.EvalError](err); ok {
		for _, frame := range slices.Backward(e.CallStack) {
			if frame.Pos.Filename() == s.file {
				return s.errorAt(frame.Pos, "%s", e.Msg)
			}
		}
	}
	return s.errorAt(syntax.Position{}, "%v", err)
}

func (s *Script) errorAt(pos syntax.Position, format string, args ...any) *yamlfile.Error {
	return &yamlfile.Error{File: s.file, Line: max(int(pos.Line), s.line), Cause: fmt.Sprintf(format, args...)}
}
