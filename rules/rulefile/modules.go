package rulefile

import (
	"cmp"
	"maps"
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

// ModuleExt ends the name of a module's file.
const ModuleExt = ".star"

// Modules are those that the rules of one folder can load. Each is compiled on first use.
type Modules struct {
	Dir      string
	Texts    map[string][]byte // by file name
	Fallback *Modules          // the built-in ones

	compiled map[string]*module
	loading  []string // the modules being compiled, each loaded by the one before
}

// linking guards what every Modules has compiled, so that several rules can be parsed at once.
var linking sync.Mutex

type module struct {
	source
	names []string // its globals
	err   error
}

// link finds the module of each load, and checks that it has the names asked for.
func (m *Modules) link(from *source, loads []syntax.Stmt) error {
	from.unit.Loads = map[string]*lib.Unit{}
	for _, stmt := range loads {
		load := stmt.(*syntax.LoadStmt)
		name := load.ModuleName()
		owner := m.owner(name)
		if owner == nil {
			return from.errorAt(load.Load, "there is no module %q beside this file or built in; %s", name, m.hint(name))
		}
		if i := slices.Index(owner.loading, name); i >= 0 {
			return from.errorAt(load.Load, "the modules load each other in a circle: %s → %s", strings.Join(owner.loading[i:], " → "), name)
		}
		loaded := owner.get(name)
		if loaded.err != nil {
			return loaded.err
		}
		for _, wanted := range load.From {
			if !slices.Contains(loaded.names, wanted.Name) {
				return from.errorAt(wanted.NamePos, "%s has no %s; %s", name, wanted.Name, yamlfile.Hint(wanted.Name, loaded.names))
			}
		}
		from.unit.Loads[name] = &loaded.unit
		from.tables = slices.Compact(slices.Sorted(slices.Values(append(from.tables, loaded.tables...))))
	}
	return nil
}

func (m *Modules) owner(name string) *Modules {
	for ; m != nil; m = m.Fallback {
		if _, ok := m.Texts[name]; ok {
			break
		}
	}
	return m
}

func (m *Modules) hint(name string) string {
	var names []string
	for ; m != nil; m = m.Fallback {
		names = append(names, slices.Sorted(maps.Keys(m.Texts))...)
	}
	if len(names) == 0 {
		return "a module is a file such as tools" + ModuleExt
	}
	return yamlfile.Hint(name, names)
}

func (m *Modules) get(name string) *module {
	if m.compiled[name] == nil {
		m.loading = append(m.loading, name)
		compiled := &module{source: source{file: filepath.Join(m.Dir, name), line: 1}}
		compiled.err = m.compile(compiled, m.Texts[name])
		m.loading = m.loading[:len(m.loading)-1]
		if m.compiled == nil {
			m.compiled = map[string]*module{}
		}
		m.compiled[name] = compiled
	}
	return m.compiled[name]
}

func (m *Modules) compile(c *module, data []byte) error {
	text, err := yamlfile.Text(c.file, data)
	if err != nil {
		return err
	}
	tree, err := c.parse(text)
	if err != nil {
		return err
	}
	known := func(name string) bool { return name != lib.EventName && lib.Library().Has(name) }
	if c.unit.Program, err = starlark.FileProgram(tree, known); err != nil {
		e := c.locate(err)
		if strings.HasPrefix(e.Cause, "undefined: "+lib.EventName) {
			e.Cause = "a module has no `event`: pass it to the function that needs it"
		}
		return e
	}
	for _, global := range tree.Module.(*resolve.Module).Globals {
		c.names = append(c.names, global.First.Name)
	}
	loads, _ := splitLoads(tree.Stmts)
	return cmp.Or(c.inspect(tree, nil), m.link(&c.source, loads))
}

func splitLoads(stmts []syntax.Stmt) (loads, rest []syntax.Stmt) {
	for _, stmt := range stmts {
		if _, ok := stmt.(*syntax.LoadStmt); ok {
			loads = append(loads, stmt)
		} else {
			rest = append(rest, stmt)
		}
	}
	return loads, rest
}
