package lib

import (
	"errors"
	"runtime/debug"
	"time"

	"go.starlark.net/starlark"

	"ragtime/score"
	"ragtime/term/rescue"
)

// ScriptName is that of the function that a script is the body of.
const ScriptName = "<script>"

// stepGrace is how long past the deadline a script has to reach its next step, where it is stopped.
const stepGrace = 200 * time.Millisecond

var (
	errAbandoned = errors.New("abandoned at the limit of 2 s for one event, inside one step")
	errRunaway   = errors.New("it is still inside a step that ran past the limit of 2 s: mend the file")
)

// Exec calls a script with the event, within what is left of the transaction's limits.
func (r *Run) Exec(script *Unit) (err error) {
	if r.thread == nil {
		r.thread = &starlark.Thread{Print: r.print, OnMaxSteps: r.checkLimits, Steps: r.Tx.Steps}
		r.thread.SetLocal(runKey, r)
	}
	r.thread.SetMaxExecutionSteps(r.thread.Steps + 1) // the check sets the pace that suits this script
	if r.Untimed {
		r.stopClock()
		err = r.call(script)
		r.startClock()
	} else if err = r.callTimed(script); r.abandoned {
		return err
	}
	r.Tx.Steps = r.thread.Steps
	if evalErr, ok := errors.AsType[*starlark.EvalError](err); ok && r.meter.exceeded != "" {
		evalErr.Msg = r.meter.exceeded
		if r.meter.heavy {
			rescue.Go("freeing memory", debug.FreeOSMemory) // an idle server would keep it for minutes
		}
	}
	return err
}

func (r *Run) stopClock()  { r.timeLeft = time.Until(r.Tx.Deadline) }
func (r *Run) startClock() { r.Tx.Deadline = time.Now().Add(r.timeLeft) }

// move lets the rules that a move runs draw on the same limits as the script that asks for it.
func (r *Run) move(m score.Move) (*score.Error, error) {
	if r.Untimed {
		r.startClock()
		defer r.stopClock()
	}
	r.Tx.Steps = r.thread.Steps
	defer func() { r.thread.Steps = r.Tx.Steps }()
	return r.Tx.Move(m)
}

func (r *Run) call(script *Unit) error {
	return rescue.Call("a rule", func() error {
		globals, err := r.globalsOf(script)
		if err == nil {
			_, err = starlark.Call(r.thread, globals[ScriptName], starlark.Tuple{&eventValue{run: r}}, nil)
		}
		return err
	})
}

// callTimed gives a script a goroutine of its own, because nothing can interrupt one step of the
// interpreter. If that outlasts the deadline, the transaction goes on without it.
func (r *Run) callTimed(script *Unit) error {
	if script.runaway.Load() != nil {
		select {
		case <-*script.runaway.Load():
			script.runaway.Store(nil)
		default:
			return errRunaway
		}
	}
	var err error
	left, done := time.Until(r.Tx.Deadline), make(chan struct{})
	rescue.Go("a rule", func() {
		defer close(done)
		err = r.call(script)
	})
	for {
		select {
		case <-done:
			return err
		case <-time.After(max(left, 0) + stepGrace):
		}
		r.gate.Lock()
		// A call of the library may have moved the deadline, or only just have returned.
		left = time.Until(r.Tx.Deadline)
		r.abandoned = left <= 0 && time.Since(r.lastSeen) >= stepGrace
		r.gate.Unlock()
		if r.abandoned {
			r.thread.Cancel(errAbandoned.Error())
			script.runaway.Store(&done)
			return errAbandoned
		}
	}
}

// guarded runs f, which may touch the transaction, unless that has gone on without the script.
func (r *Run) guarded(f func()) {
	r.gate.Lock()
	defer r.gate.Unlock()
	if !r.abandoned {
		f()
		r.lastSeen = time.Now()
	}
}

// Spent reports whether a limit has been reached, so that no more scripts can use this Run.
func (r *Run) Spent() bool { return r.abandoned || r.meter.exceeded != "" }

// Renewed returns a Run that goes on from a spent one, with a little more time.
func (r *Run) Renewed() *Run {
	r.Tx.Steps, r.Tx.Deadline = 0, time.Now().Add(stepGrace)
	next := NewRun(r.World, r.Tx, r.Event.Event)
	next.Response = r.Response
	return next
}
