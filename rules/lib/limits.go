package lib

import (
	"errors"
	"fmt"
	"runtime/metrics"
	"time"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// The rules for one event, with all the events that it causes, share 10 million steps and the
// transaction's deadline. They are checked between the steps of the interpreter.
const (
	maxSteps  = 10_000_000
	maxGrowth = 512 << 20
	maxValue  = 32 << 20

	valueTooLarge = "stopped at the limit of 32 MiB of memory for one value"

	// checkEvery is small because a value that doubles in a loop takes few steps to fill the memory.
	checkEvery = 12
	// builtInCheckEvery is not, since a built-in doubles nothing, and a check costs as much as several steps.
	builtInCheckEvery = 500
	weighEvery        = 5 * time.Millisecond
)

type meter struct {
	exceeded string    // the limit that stopped the script
	weighAt  time.Time // when to weigh the heap next
	heap     int64     // its size when first weighed
	heavy    bool      // it has grown by more than maxValue
	// closely is how many more steps are checked one by one. A weighing sets it, since the step
	// that built a huge value is a slow one, and the next few store it.
	closely int
}

func (r *Run) checkLimits(thread *starlark.Thread) { r.guarded(func() { r.applyLimits(thread) }) }

func (r *Run) applyLimits(thread *starlark.Thread) {
	now := time.Now()
	growth := r.meter.weigh(now)
	switch {
	case thread.Steps > maxSteps:
		r.meter.exceeded = "stopped at the limit of 10 million steps for one event"
	case r.meter.closely > 0 && holdsHugeValue(thread):
		r.meter.exceeded = valueTooLarge
	case growth > maxGrowth:
		r.meter.exceeded = fmt.Sprintf("stopped at the limit of %d MiB of memory for one event", maxGrowth>>20)
	case !r.Untimed && !now.Before(r.Tx.Deadline):
		r.meter.exceeded = "stopped at the limit of 2 s for one event"
	case r.meter.closely > 0:
		r.meter.closely--
		thread.SetMaxExecutionSteps(thread.Steps + 1)
		return
	case r.Untimed:
		thread.SetMaxExecutionSteps(thread.Steps + builtInCheckEvery)
		return
	default:
		thread.SetMaxExecutionSteps(thread.Steps + checkEvery)
		return
	}
	thread.Cancel(r.meter.exceeded)
}

// weigh watches the heap of a script that runs for longer than most.
func (m *meter) weigh(now time.Time) (growth int64) {
	if now.Before(m.weighAt) {
		return 0
	}
	first := m.weighAt.IsZero()
	m.weighAt = now.Add(weighEvery)
	if first {
		return 0
	}
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	heap := int64(sample[0].Value.Uint64())
	if m.heap == 0 {
		m.heap = heap
	}
	m.heavy, m.closely = m.heavy || heap-m.heap > maxValue, checkEvery
	return heap - m.heap
}

// holdsHugeValue stops a variable that keeps doubling well before the heap would.
func holdsHugeValue(thread *starlark.Thread) bool {
	frame := thread.DebugFrame(0)
	for i := range frame.NumLocals() {
		if _, v := frame.Local(i); sizeOf(v) > maxValue {
			return true
		}
	}
	return false
}

// sizeOf counts the bytes of a string, or of a list without those of its items.
func sizeOf(v starlark.Value) int {
	const itemSize = 16
	switch v.(type) {
	case starlark.String, starlark.Bytes:
		return starlark.Len(v)
	case *starlark.List, starlark.Tuple:
		return starlark.Len(v) * itemSize
	}
	return 0
}

// TimesName is that of the function that multiplies. No script can spell it.
const TimesName = "<times>"

// boundedTimes is x * y, which could otherwise ask for more memory than there is within one step.
func boundedTimes(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
	for i, v := range args {
		if count, ok := args[1-i].(starlark.Int); ok && float64(count.Float())*float64(sizeOf(v)) > maxValue {
			return nil, errors.New(valueTooLarge)
		}
	}
	return starlark.Binary(syntax.STAR, args[0], args[1])
}

// boundedRange is range, which would otherwise let list or max run for ever within one step.
func boundedRange(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	v, err := starlark.Universe["range"].(*starlark.Builtin).CallInternal(thread, args, kwargs)
	if n := starlark.Len(v); err == nil && (n > maxSteps || n < 0) {
		return nil, fmt.Errorf("range: longer than the limit of 10 million steps for one event")
	}
	return v, err
}
