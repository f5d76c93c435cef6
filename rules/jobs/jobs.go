// Package jobs runs programs in the background, with no pane. It is the one way that the server does so.
//
// A job waits for its queue, runs, and ends with exactly one outcome, leaving no process behind.
// Each has a folder with its status and its log, which outlives the server until retention drops it.
package jobs

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	"ragtime/term/pty"
	"ragtime/term/rescue"
	"ragtime/term/watch"
)

const (
	// DefaultTimeout applies to a job that names none.
	DefaultTimeout = 30 * time.Minute
	// Actor is that of a job's exit. With ":" and an id after it, it is that of the job's processes.
	Actor = "job"
	// EventExit is the event that tells the rules how a job went.
	EventExit = "job-exit"
	// ScopeSource names the list of jobs in a namespace's dyn_key.
	ScopeSource = "jobs"

	maxRunning = 64
	// handlerPrefix starts a command that is a function of the server.
	handlerPrefix = "rt:"
)

// Spec says what to run.
type Spec struct {
	Command []string      `json:"command"`
	Dir     string        `json:"cwd"` // the user's home if empty
	Queue   string        `json:"queue"`
	Project string        `json:"project"`
	Rule    string        `json:"rule"` // that started it, if one did
	Data    any           `json:"data"` // decoded JSON, handed back with the result
	Env     []string      `json:"-"`    // NAME=VALUE, on top of the server's
	Timeout time.Duration `json:"-"`
}

func (s Spec) isHandler() bool {
	return len(s.Command) > 0 && strings.HasPrefix(s.Command[0], handlerPrefix)
}

// Outcome is how a job ended.
type Outcome string

// The outcomes.
const (
	OK        Outcome = "ok"
	Failed    Outcome = "failed"
	TimedOut  Outcome = "timeout"
	Cancelled Outcome = "cancelled"
	Lost      Outcome = "lost" // the server ended while it ran
)

// Result is a job's status: all that is known of it so far.
type Result struct {
	ID string `json:"id"`
	Spec
	Outcome Outcome   `json:"outcome"` // empty until it ends
	Status  int       `json:"status"`  // the exit status, or -1 if there is none
	Value   any       `json:"result"`  // what a Handler left in Running.Result
	Queued  time.Time `json:"queued_at"`
	Started time.Time `json:"started_at,omitzero"`
	Ended   time.Time `json:"ended_at,omitzero"`
	Kept    bool      `json:"kept,omitempty"` // see Running.Keep
	Output  string    `json:"-"`              // the end of the log
}

// A Handler is a job that is a function. It must return soon after ctx ends.
type Handler func(ctx context.Context, j *Running) error

// Options configure a Runner.
type Options struct {
	Dir     string   // holds a folder for each job
	Env     []string // that every job starts from
	Program string   // what the command `rt` runs
	Log     *slog.Logger
}

// Runner runs the jobs of one home. Its methods are safe for concurrent use.
type Runner struct {
	options Options
	owner   pty.Owner
	queues  Queues
	slots   chan struct{}
	ctx     context.Context // ends with Close
	stop    context.CancelCauseFunc

	outputWatchers watch.List[func()]

	mu       sync.Mutex
	handlers map[string]Handler
	jobs     map[string]*job
	ended    [shelves][]string // those that retention may drop, oldest first
	trees    map[uint32]tree   // the programs that run, by their mark's serial
	serial   uint32
}

type job struct {
	Result // guarded by Runner.mu
	cancel context.CancelCauseFunc
}

// An interruption is why a job's context ended.
type interruption struct {
	outcome Outcome
	why     string
}

func (i *interruption) Error() string { return i.why }

var (
	errCancelled = &interruption{Cancelled, "the job was cancelled"}
	errLost      = &interruption{Lost, "the server ended while the job ran"}
)

// Open ends what is left of the last server's jobs, and reads their folders.
func Open(o Options) (*Runner, error) {
	r := &Runner{
		options: o, owner: pty.NewOwner(o.Dir), slots: make(chan struct{}, maxRunning),
		handlers: map[string]Handler{}, jobs: map[string]*job{}, trees: map[uint32]tree{},
	}
	r.ctx, r.stop = context.WithCancelCause(context.Background())
	return r, r.recover()
}

// Close ends the jobs that run, as lost, and starts no more.
func (r *Runner) Close() {
	r.stop(errLost)
	r.queues.Wait()
}

// Handle makes the command "rt:NAME" run a function.
func (r *Runner) Handle(name string, h Handler) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.handlers[handlerPrefix+name] = h
}

// NewID returns an id that no other job has.
func NewID() string { return strings.ToLower(rand.Text()[:10]) }

// Run runs a job and waits for it. Ending ctx cancels it. The error is for a job that the
// server's end kept from starting: a job that fails says so in its Result.
func (r *Runner) Run(ctx context.Context, spec Spec) (Result, error) {
	id, done := NewID(), make(chan Result, 1)
	r.Submit(Order{ID: id, Spec: spec, Cancelled: ctx.Err() != nil, Done: func(result Result) { done <- result }})
	defer context.AfterFunc(ctx, rescue.Func("cancelling a job", func() { r.Cancel(id) }))()
	result := <-done
	if result.Outcome == "" {
		return result, errors.New("the server is stopping")
	}
	return result, nil
}

// An Order is a job for Submit.
type Order struct {
	ID string
	Spec
	// Begun says that an earlier server started it. It is then not run, but only reported.
	Begun     bool
	Cancelled bool
	// Starting, if set, comes just before the start, and its error fails the job.
	Starting func() error
	// Done is called once, and the queue's next job waits for it. The Outcome is empty if the
	// server's end kept the job from starting.
	Done func(Result)
}

// Submit queues a job.
func (r *Runner) Submit(o Order) {
	ctx, cancel := context.WithCancelCause(r.ctx)
	j := &job{Result: Result{ID: o.ID, Spec: o.Spec, Status: -1, Queued: time.Now()}, cancel: cancel}
	if o.Cancelled {
		cancel(errCancelled)
	}
	r.adopt(j, o.Begun)
	r.queues.Go(ctx, o.Queue, func() {
		defer cancel(nil)
		if o.Begun && j.Outcome == "" {
			r.finish(j, r.openLog(j.ID), errLost)
		} else if j.Outcome == "" {
			r.run(ctx, j, o.Starting)
		}
		result := j.Result
		result.Output = cmp.Or(result.Output, r.tail(j.ID))
		o.Done(result)
		r.retire(j)
	})
}

// Cancel ends a job and all its processes. It does nothing to one that has ended.
func (r *Runner) Cancel(id string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if j := r.jobs[id]; j != nil && j.cancel != nil {
		j.cancel(errCancelled)
	}
}

func (r *Runner) run(ctx context.Context, j *job, starting func() error) {
	release := func() {}
	select {
	case r.slots <- struct{}{}:
		release = sync.OnceFunc(func() { <-r.slots })
		defer release()
	case <-ctx.Done():
	}
	if errors.Is(context.Cause(ctx), errLost) {
		return // it waits for the next server
	}
	running := &Running{ID: j.ID, Spec: j.Spec, runner: r, log: r.openLog(j.ID), release: release}
	err := context.Cause(ctx)
	if err == nil && starting != nil {
		err = starting()
	}
	if err == nil {
		r.update(j, func() { j.Started = time.Now() })
		timeout := cmp.Or(j.Timeout, DefaultTimeout)
		ctx, cancel := context.WithTimeoutCause(ctx, timeout, &interruption{TimedOut, fmt.Sprintf("stopped at the job's timeout of %v", timeout)})
		defer cancel()
		if err = rescue.Call("a job", func() error { return running.perform(ctx) }); err != nil {
			err = cmp.Or(context.Cause(ctx), err)
		}
	}
	r.mu.Lock()
	j.Value, j.Kept = running.Result, running.keep
	r.mu.Unlock()
	r.finish(j, running.log, err)
}

// finish gives a job the outcome that err stands for.
func (r *Runner) finish(j *job, log *logFile, err error) {
	outcome, status, note := OK, 0, ""
	if err != nil {
		outcome, status, note = Failed, -1, err.Error()
	}
	if why, ok := errors.AsType[*interruption](err); ok {
		outcome = why.outcome
	} else if exit, ok := errors.AsType[*ExitError](err); ok {
		if status = exit.Code; exit.Signal == "" && note == exit.Error() {
			note = "" // the status says it
		}
	}
	output := log.close(note)
	r.update(j, func() { j.Outcome, j.Status, j.Output, j.Ended = outcome, status, output, time.Now() })
}
