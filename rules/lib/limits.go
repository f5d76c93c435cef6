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

	// checkEvery is small because a value that doubles in a loop takes few steps to fill the memory.
	checkEvery = 12
	weighEvery = 5 * time.Millisecond
)

type budget struct {
	exceeded string        // the limit that stopped the script
	weighAt  time.Duration // weigh the heap when less time than this is left
	heap     uint64        // its size when first weighed
	heavy    bool          // it has grown by a good part of the limit
}

func (r *Run) checkLimits(thread *starlark.Thread) {
	thread.SetMaxExecutionSteps(thread.Steps + checkEvery)
	switch left := time.Until(r.Tx.Deadline); {
	case thread.Steps > maxSteps:
		r.budget.exceeded = "stopped at the limit of 10 million steps for one event"
	case r.budget.overweight(left):
		r.budget.exceeded = fmt.Sprintf("stopped at the limit of %d MiB of memory for one event", maxGrowth>>20)
	case left <= 0:
		r.budget.exceeded = "stopped at the limit of 2 s for one event"
	default:
		return
	}
	thread.Cancel(r.budget.exceeded)
}

// overweight watches the heap of a script that runs for longer than most.
func (b *budget) overweight(left time.Duration) bool {
	if b.weighAt != 0 && left > b.weighAt {
		return false
	}
	first := b.weighAt == 0
	b.weighAt = left - weighEvery
	if first {
		return false
	}
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	heap := sample[0].Value.Uint64()
	if b.heap == 0 {
		b.heap = heap
	}
	b.heavy = heap > b.heap+maxGrowth/8
	return heap > b.heap+maxGrowth
}

// boundedRange is range, which would otherwise let list or max run for ever within one step.
func boundedRange(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	v, err := starlark.Universe["range"].(*starlark.Builtin).CallInternal(thread, args, kwargs)
	if n := starlark.Len(v); err == nil && (n > maxSteps || n < 0) {
		return nil, fmt.Errorf("range: longer than the limit of 10 million steps for one event")
	}
	return v, err
}
