package lib

import (
	"fmt"
	"runtime/metrics"
	"time"

	"go.starlark.net/starlark"
)

// The rules for one event, with all the events that it causes, share 10 million steps and the
// transaction's deadline. The limits are checked from inside the interpreter, so no timer is set.
const (
	maxSteps  = 10_000_000
	maxGrowth = 512 << 20
	maxValue  = 32 << 20

	// checkEvery is small because a value that doubles in a loop takes few steps to fill the memory.
	checkEvery = 12
	weighEvery = 5 * time.Millisecond
)

type budget struct {
	exceeded string    // the limit that stopped the script
	weighAt  time.Time // when to weigh the heap next
	heap     int64     // its size when first weighed
	heavy    bool      // it has grown by more than maxValue
	// closely is how many more steps are checked one by one. A weighing sets it, since the step
	// that built a huge value is a slow one, and the next few store it.
	closely int
}

func (r *Run) checkLimits(thread *starlark.Thread) {
	now := time.Now()
	growth := r.budget.weigh(now)
	switch {
	case thread.Steps > maxSteps:
		r.budget.exceeded = "stopped at the limit of 10 million steps for one event"
	case r.budget.closely > 0 && holdsHugeValue(thread):
		r.budget.exceeded = fmt.Sprintf("stopped at the limit of %d MiB of memory for one value", maxValue>>20)
	case growth > maxGrowth:
		r.budget.exceeded = fmt.Sprintf("stopped at the limit of %d MiB of memory for one event", maxGrowth>>20)
	case !r.Untimed && !now.Before(r.Tx.Deadline):
		r.budget.exceeded = "stopped at the limit of 2 s for one event"
	case r.budget.closely > 0:
		r.budget.closely--
		thread.SetMaxExecutionSteps(thread.Steps + 1)
		return
	default:
		thread.SetMaxExecutionSteps(thread.Steps + checkEvery)
		return
	}
	thread.Cancel(r.budget.exceeded)
}

// weigh watches the heap of a script that runs for longer than most.
func (b *budget) weigh(now time.Time) (growth int64) {
	if now.Before(b.weighAt) {
		return 0
	}
	first := b.weighAt.IsZero()
	b.weighAt = now.Add(weighEvery)
	if first {
		return 0
	}
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	heap := int64(sample[0].Value.Uint64())
	if b.heap == 0 {
		b.heap = heap
	}
	b.heavy, b.closely = b.heavy || heap-b.heap > maxValue, checkEvery
	return heap - b.heap
}

// holdsHugeValue stops a variable that keeps doubling well before the heap would.
func holdsHugeValue(thread *starlark.Thread) bool {
	const itemSize = 16
	frame := thread.DebugFrame(0)
	for i := range frame.NumLocals() {
		switch _, v := frame.Local(i); v.(type) {
		case starlark.String, starlark.Bytes:
			if starlark.Len(v) > maxValue {
				return true
			}
		case *starlark.List, starlark.Tuple:
			if starlark.Len(v) > maxValue/itemSize {
				return true
			}
		}
	}
	return false
}

// boundedRange is range, which would otherwise let list or max run for ever within one step.
func boundedRange(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	v, err := starlark.Universe["range"].(*starlark.Builtin).CallInternal(thread, args, kwargs)
	if n := starlark.Len(v); err == nil && (n > maxSteps || n < 0) {
		return nil, fmt.Errorf("range: longer than the limit of 10 million steps for one event")
	}
	return v, err
}
