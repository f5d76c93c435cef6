package lib

// queue is the merge queue's state machine, which builtin:landing-queue drives. It changes nothing by itself.
//
//	queue.step(request)   takes the machine as it last returned it, the line of tasks and the end of a job;
//	                      returns the machine, the jobs to start and to cancel, and the verdicts

import (
	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
)

// A Machine is a pure function from JSON to JSON.
type Machine func(request []byte) (reply []byte, err error)

func queueModule() *starlarkstruct.Module {
	return module("queue", map[string]function{"step": stepQueue})
}

func stepQueue(c call) (starlark.Value, error) {
	var request starlark.Value
	if err := c.unpack("request", &request); err != nil {
		return nil, err
	}
	if c.Queue == nil {
		return c.fail("there is no merge queue here")
	}
	text, err := c.codec.Encode(request)
	if err == nil {
		text, err = c.Queue(text)
	}
	if err != nil {
		return c.done(err)
	}
	return c.codec.Decode(text)
}
