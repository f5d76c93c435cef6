// Package lib is what a rule's script can use. The comment at the top of each file documents its module.
package lib

import (
	"fmt"
	"log/slog"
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
	// Access says how a session reaches the tree. If it is nil or says nothing, that is by files.
	Access func(shellID string) string
	Queue  Machine
}

// Run is the state that the rules for one event share.
type Run struct {
	*World
	Tx       *score.Tx
	Event    Event
	Response score.Response
	// Project is that of the rule now running, if it has one. It hides the sessions of every other.
	Project string
	// Untimed keeps the time of that rule off the clock. A built-in ends by itself, and stopping it
	// because the machine is busy would make its work impossible.
	Untimed  bool
	timeLeft time.Duration // while the clock is stopped

	codec   starjson.Codec
	thread  *starlark.Thread
	meter   meter
	logged  int
	loading bool // a module's top level is running

	// gate is held while a script reaches outside the interpreter. See callTimed.
	gate      sync.Mutex
	lastSeen  time.Time
	abandoned bool
}

// NewRun prepares to run rules on an event.
func NewRun(world *World, tx *score.Tx, e *score.Event) *Run {
	return &Run{World: world, Tx: tx, Event: Event{Event: e, agents: world.Agents}}
}

const runKey = "run"

// Library returns every predeclared name. Its event stands in for the real one, to list its fields.
func Library() starlark.StringDict { return library() }

var library = sync.OnceValue(func() starlark.StringDict {
	return starlark.StringDict{
		EventName:  &eventValue{},
		"agents":   agentsModule(),
		"db":       dbModule(),
		"jobs":     jobsModule(),
		"json":     jsonModule(),
		"queue":    queueModule(),
		"response": responseModule(),
		"time":     timeModule(),
		"log":      starlark.Universe["print"],
		"notify":   builtin("notify", notify),
		"reject":   builtin("reject", reject),
		"range":    starlark.NewBuiltin("range", boundedRange),
		TextName:   starlark.NewBuiltin("text", boundedText),
		TimesName:  starlark.NewBuiltin("*", boundedTimes),
	}
})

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
	return starlark.NewBuiltin(name, func(thread *starlark.Thread, fn *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (value starlark.Value, err error) {
		c := call{thread.Local(runKey).(*Run), fn, args, kwargs}
		if c.loading && name != "db.table" && name != "time.duration" && !strings.HasPrefix(name, "json.") {
			return c.fail("a module's top level runs only once, so call this inside a function")
		}
		value, err = nil, errAbandoned
		c.guarded(func() { value, err = f(c) })
		return value, err
	})
}

func module(name string, functions map[string]function) *starlarkstruct.Module {
	members := starlark.StringDict{}
	for member, f := range functions {
		members[member] = builtin(name+"."+member, f)
	}
	return &starlarkstruct.Module{Name: name, Members: members}
}
