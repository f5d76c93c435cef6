package lib

import (
	"sync/atomic"

	"go.starlark.net/starlark"
)

// A Unit is a compiled script or module. Nothing of it runs until a rule first needs it, and so
// only under an event's limits.
type Unit struct {
	Program *starlark.Program
	Loads   map[string]*Unit

	globals atomic.Pointer[starlark.StringDict]
	runaway atomic.Pointer[chan struct{}] // closed when a call that was abandoned has ended
}

// globalsOf runs a unit's top level, once.
func (r *Run) globalsOf(u *Unit) (starlark.StringDict, error) {
	if globals := u.globals.Load(); globals != nil {
		return *globals, nil
	}
	load, loading := r.thread.Load, r.loading
	defer func() { r.thread.Load, r.loading = load, loading }()
	r.loading = true
	r.thread.Load = func(_ *starlark.Thread, name string) (starlark.StringDict, error) { return r.globalsOf(u.Loads[name]) }
	globals, err := u.Program.Init(r.thread, Library())
	if err != nil {
		return nil, err
	}
	globals.Freeze()
	u.globals.Store(&globals)
	return globals, nil
}
