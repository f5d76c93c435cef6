// Package lib is what a rule's script can use. The comment at the top of each file documents its module.
package lib

import (
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"ragtime/rules/starjson"
	"ragtime/score"
)

// World is what scripts reach outside the store.
type World struct {
	Agents Agents
	Log    *slog.Logger
	Now    func() time.Time
	Mount  string
}

// Reach is how much of the world one rule may touch. The zero value is all of it.
type Reach struct {
	// Project, if set, hides the sessions of every other project.
	Project string
	// Tables, if not nil, confines the rule: it may use these tables, and neither agents nor hooks.
	Tables map[string]bool
}

// Confined reports whether the rule awaits trust.
func (r Reach) Confined() bool { return r.Tables != nil }

// ErrUntrusted is wrapped by the error for what a confined rule may not do.
var ErrUntrusted = errors.New("needs `rt trust`")

// Run is the state that the rules for one event share.
type Run struct {
	*World
	Tx       *score.Tx
	Event    Event
	Response score.Response
	// Reach is that of the rule now running.
	Reach Reach
	// Untimed keeps the time of that rule off the clock. A built-in ends by itself, and stopping it
	// because the machine is busy would make its work impossible.
	Untimed bool

	codec   starjson.Codec
	thread  *starlark.Thread
	budget  budget
	logged  int
	loading bool // a module's top level is running
}

// NewRun prepares to run rules on an event.
func NewRun(world *World, tx *score.Tx, e *score.Event) *Run {
	return &Run{World: world, Tx: tx, Event: Event{Event: e, agents: world.Agents}}
}

const runKey = "run"

// ScriptName is that of the function that a script is the body of.
const ScriptName = "<script>"

// Exec calls a script with the event, within what is left of the transaction's limits.
func (r *Run) Exec(script *Unit) error {
	if r.thread == nil {
		r.thread = &starlark.Thread{Print: r.print, OnMaxSteps: r.checkLimits, Steps: r.Tx.Steps}
		r.thread.SetLocal(runKey, r)
		r.thread.SetMaxExecutionSteps(r.Tx.Steps + 1)
	}
	if r.Untimed {
		left := time.Until(r.Tx.Deadline)
		defer func() { r.Tx.Deadline = time.Now().Add(left) }()
	}
	globals, err := r.globalsOf(script)
	if err == nil {
		_, err = starlark.Call(r.thread, globals[ScriptName], starlark.Tuple{&eventValue{run: r}}, nil)
	}
	r.Tx.Steps = r.thread.Steps
	if evalErr, ok := errors.AsType[*starlark.EvalError](err); ok && r.budget.exceeded != "" {
		evalErr.Msg = r.budget.exceeded
		if r.budget.heavy {
			go debug.FreeOSMemory() // an idle server would keep it for minutes
		}
	}
	return err
}

// Spent reports whether a limit has been reached, so that no more scripts can run.
func (r *Run) Spent() bool { return r.budget.exceeded != "" }

// Library returns every predeclared name. Its event stands in for the real one, to list its fields.
func Library() starlark.StringDict { return library() }

var library = sync.OnceValue(func() starlark.StringDict {
	return starlark.StringDict{
		EventName:  &eventValue{},
		"agents":   agentsModule(),
		"db":       dbModule(),
		"jobs":     jobsModule(),
		"json":     jsonModule(),
		"response": responseModule(),
		"time":     timeModule(),
		"log":      builtin("log", logLine),
		"notify":   builtin("notify", trusted(notify)),
		"reject":   builtin("reject", reject),
		"range":    starlark.NewBuiltin("range", boundedRange),
	}
})

// NeedsTrust reports whether a predeclared name is closed to a confined rule.
func NeedsTrust(name string) bool { return name == "agents" || name == "notify" || name == "response" }

// A call is one call of a function of the library.
type call struct {
	*Run
	fn     *starlark.Builtin
	args   starlark.Tuple
	kwargs []starlark.Tuple
}

type function func(call) (starlark.Value, error)

func (c call) unpack(pairs ...any) error {
	return starlark.UnpackArgs(c.fn.Name(), c.args, c.kwargs, pairs...)
}

// fail returns an error that names the function.
func (c call) fail(format string, args ...any) (starlark.Value, error) {
	return nil, fmt.Errorf(c.fn.Name()+": "+format, args...)
}

// done returns None, or err under the function's name.
func (c call) done(err error) (starlark.Value, error) {
	if err != nil {
		return c.fail("%w", err)
	}
	return starlark.None, nil
}

func builtin(name string, f function) *starlark.Builtin {
	return starlark.NewBuiltin(name, func(thread *starlark.Thread, fn *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
		c := call{thread.Local(runKey).(*Run), fn, args, kwargs}
		if c.loading && name != "db.table" && name != "time.duration" && !strings.HasPrefix(name, "json.") {
			return c.fail("a module's top level runs only once, so call this inside a function")
		}
		return f(c)
	})
}

func module(name string, functions map[string]function) *starlarkstruct.Module {
	members := starlark.StringDict{}
	for member, f := range functions {
		members[member] = builtin(name+"."+member, f)
	}
	return &starlarkstruct.Module{Name: name, Members: members}
}

// trusted closes a function to confined rules.
func trusted(f function) function {
	return func(c call) (starlark.Value, error) {
		if c.Reach.Confined() {
			return c.fail("%w", ErrUntrusted)
		}
		return f(c)
	}
}
