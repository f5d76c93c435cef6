package lib

// jobs runs programs in the background, after the commit. The event job-exit says how each went.
//
//	jobs.run(command, cwd="", queue="", timeout="30m", data=None, env={})   returns the job's id
//	jobs.cancel(id)                                                         ends it and all its processes
//
// command is a list or a line of words, and no shell runs it. The jobs of one queue run one at a
// time, in order. data comes back in event.job.

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"ragtime/rules/jobs"
	"ragtime/score"
)

func jobsModule() *starlarkstruct.Module {
	return module("jobs", map[string]function{"run": runJob, "cancel": cancelJob})
}

func runJob(c call) (starlark.Value, error) {
	var spec jobs.Spec
	var data starlark.Value = starlark.None
	env := object{run: c.Run}
	err := c.unpack("command", (*commandLine)(&spec.Command), "cwd??", &spec.Dir, "queue??", &spec.Queue,
		"timeout??", (*timeout)(&spec.Timeout), "data??", &data, "env??", &env)
	if err != nil {
		return nil, err
	}
	if spec.Data, err = c.codec.FromStarlark(data); err != nil {
		return c.fail("data: %w", err)
	}
	for _, name := range slices.Sorted(maps.Keys(env.Object)) {
		value, ok := env.Object[name].(string)
		if !ok || name == "" || strings.Contains(name, "=") {
			return c.fail("env: %q must be a variable's name, with a string as its value", name)
		}
		spec.Env = append(spec.Env, name+"="+value)
	}
	spec.Project, spec.Dir = cmp.Or(c.Project, c.Event.ProjectRoot()), c.dir(spec.Dir)
	id := jobs.NewID()
	if err := c.Tx.AddEffect(jobs.Effect(id, spec)); err != nil {
		return c.done(err)
	}
	return starlark.String(id), nil
}

func cancelJob(c call) (starlark.Value, error) {
	var id string
	if err := c.unpack("id", &id); err != nil {
		return nil, err
	}
	return c.done(c.Tx.AddEffect(score.Effect{Kind: score.Cancel, Target: id}))
}

// timeout is an argument such as "5m", or what time.duration makes of that.
type timeout time.Duration

func (t *timeout) Unpack(v starlark.Value) error {
	text, isText := starlark.AsString(v)
	if ms, isNumber := v.(starlark.Int); isNumber {
		if text = fmt.Sprint(ms, "ms"); ms.Sign() > 0 && ms.Float() < 100 {
			return fmt.Errorf(`a number is milliseconds: for %v seconds, write "%vs"`, ms, ms)
		}
	} else if !isText {
		return fmt.Errorf("got %s, want a duration such as \"5m\"", v.Type())
	}
	d, err := time.ParseDuration(text)
	if *t = timeout(d); err != nil || d <= 0 {
		return errors.New(v.String() + " is not a duration such as 30s, 5m or 24h")
	}
	return nil
}
