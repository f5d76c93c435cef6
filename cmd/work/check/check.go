// Package check runs a project's check on one commit, and says how that went.
//
// It runs in a slot, which has the commit's files and what `setup` made, and of what earlier checks left only the
// caches. It is confined, since it runs code that an agent wrote and that nobody may have read.
package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"ragtime/cmd/home"
	"ragtime/cmd/repo/worktree"
	"ragtime/cmd/work"
	"ragtime/rules/jobs"
	"ragtime/term"
	"ragtime/term/confine"
)

// Request asks for one check. The settings are those of work.Settings.
type Request struct {
	Commit string `json:"commit"`
	Slot   int    `json:"slot"`            // from 0. A slot takes one check at a time
	Fresh  bool   `json:"fresh,omitempty"` // empty the slot first, caches too

	Script     string        `json:"script"`
	Setup      string        `json:"setup,omitempty"`
	Timeout    time.Duration `json:"timeout"` // of the script alone
	Keep       []string      `json:"keep,omitempty"`
	Writable   []string      `json:"writable,omitempty"`
	Readable   []string      `json:"readable,omitempty"`
	Unconfined bool          `json:"unconfined,omitempty"`
}

// RequestFor returns the request that the settings make for a commit.
func RequestFor(s work.Settings, commit string, slot int) Request {
	return Request{
		Commit: commit, Slot: slot, Script: s.Check, Setup: s.Setup, Timeout: cmp.Or(s.Timeout, jobs.DefaultTimeout),
		Keep: s.Keep, Writable: s.Writable, Readable: s.Readable, Unconfined: !s.Confined(),
	}
}

// Verdict is how a check went.
type Verdict string

// The verdicts. Only CannotRun says nothing about the commit.
const (
	Passed    Verdict = "passed"
	Failed    Verdict = "failed"
	TimedOut  Verdict = "timeout"
	CannotRun Verdict = "cannot-run"
)

// Result is the answer to a Request.
type Result struct {
	Verdict Verdict       `json:"verdict"`
	Why     string        `json:"why,omitempty"`  // one line, unless it passed
	Took    time.Duration `json:"took,omitempty"` // the script alone
}

// Run checks a commit as part of a job, whose log gets the output. If ctx ends, the verdict is CannotRun.
func Run(ctx context.Context, job *jobs.Running, p *work.Project, req Request) Result {
	r := &run{Request: req, job: job, home: p.Home()}
	var err error
	if r.env, err = variablesOf(p); err == nil {
		r.repo, err = p.Open(ctx)
	}
	if err == nil {
		err = r.check(ctx)
	}
	return r.result(ctx, err)
}

// Remove deletes a project's slots, but for those in use.
func Remove(ctx context.Context, repo *worktree.Project) error {
	return repo.RemoveSlots(ctx, removeTemporary)
}

// Confinement returns nil if checks can be confined here. The error says why not, and which line to add.
// The gaps are what a confined check can do here, and could not on the newest systems.
func Confinement(ctx context.Context) (gaps []string, err error) {
	if err := confine.Prove(ctx); err != nil {
		return nil, fmt.Errorf("checks cannot be confined here: %w. To let them run agents' code with all your rights, "+
			"put `confine: false` under `land:` in %s, and run rt trust", err, work.TeamFile)
	}
	return confine.Gaps(), nil
}

// variablesOf returns the variables that the human gave the project's checks.
func variablesOf(p *work.Project) (variables, error) {
	env, lost, err := p.GivenEnv()
	if lost = slices.DeleteFunc(lost, func(name string) bool { return isListed(lists().Passing, name) }); len(lost) > 0 {
		return nil, fmt.Errorf("since the server restarted, it lacks the values that the check was given for %s: "+
			"run rt up in the project, from a shell that has them", term.Some(lost, 20))
	}
	return env, err
}

// A run is one check.
type run struct {
	Request
	job      *jobs.Running
	home     home.Home
	env      variables
	repo     *worktree.Project
	slot     *worktree.Slot
	top, dir string // the tree that scripts may write, and the folder in it where they run
	took     time.Duration

	// These are for confinement.
	existing func(path string) string // project.Resolve
	private  func() ([]string, error) // see listPrivate
	hidden   []string                 // those of them that the last script could not read
}

// A failure is a script that did not pass, where the commit may be the cause.
type failure struct {
	verdict Verdict
	why     string
}

func (f *failure) Error() string { return f.why }

func (r *run) check(ctx context.Context) (err error) {
	if !r.Unconfined {
		if _, err := Confinement(ctx); err != nil {
			return err
		}
		r.listPrivate(ctx)
	}
	if r.slot, err = r.repo.OpenSlot(ctx, r.Slot); err != nil {
		return err
	}
	defer r.slot.Close()
	r.top, r.dir, r.env = r.slot.Top, r.slot.Dir, slices.Concat(r.env, r.slot.Env())
	r.env = append(r.env, r.editableInstalls()...)
	tools, err := r.prepare(ctx)
	if err != nil {
		return err
	}
	began := time.Now()
	defer func() { r.took = time.Since(began) }()
	return r.exec(ctx, script{name: "the check", argv: shell(r.Script), timeout: r.Timeout, confined: !r.Unconfined, tools: tools})
}

func (r *run) result(ctx context.Context, err error) Result {
	if err == nil {
		return Result{Verdict: Passed, Took: r.took}
	}
	result := Result{Verdict: CannotRun, Why: term.SafeLine(strings.Join(strings.Fields(err.Error()), " ")), Took: r.took}
	if ctx.Err() != nil {
		return result
	}
	r.job.Keep()
	if f, ok := errors.AsType[*failure](err); ok {
		result.Verdict = f.verdict
	} else {
		r.job.Note("%s", result.Why)
	}
	return result
}

// A script is the check or the setup.
type script struct {
	name     string
	argv     []string
	timeout  time.Duration
	confined bool
	logins   bool     // it may read those of package registries
	tools    []string // the names of those whose manifests the commit has
}

func shell(text string) []string { return []string{"/bin/sh", "-ec", text} }

// exec runs a script. If that does not pass, the error is a *failure.
func (r *run) exec(ctx context.Context, s script) (err error) {
	env, policy := r.env, confine.Policy{}
	if s.confined {
		if policy, env, err = r.confinement(s); err != nil {
			return err
		}
	} else {
		own := slices.DeleteFunc(r.job.Environment(), func(entry string) bool { return !strings.HasPrefix(entry, "RAGTIME_") })
		env = slices.Concat(own, env)
	}
	late := &failure{TimedOut, fmt.Sprintf("%s was stopped at its timeout of %v", s.name, s.timeout)}
	ctx, cancel := context.WithTimeoutCause(ctx, s.timeout, late)
	defer cancel()
	start := func(argv []string) error { return r.job.ExecOnly(ctx, argv, r.dir, env) }
	if s.confined {
		err = policy.Run(s.argv, start)
	} else {
		err = start(s.argv)
	}
	if _, exited := errors.AsType[*jobs.ExitError](err); exited || errors.Is(err, jobs.ErrFlood) {
		err = &failure{Failed, fmt.Sprintf("%s failed: %v", s.name, err)}
	} else if !errors.Is(err, late) {
		return err
	}
	for _, line := range earlyFailures(r.job.Output()) {
		r.job.Note("earlier: %s", line)
	}
	r.job.Note("%v", err)
	if s.confined {
		for _, hint := range r.explainDenials(policy, r.job.Output()) {
			r.job.Note("%s", hint)
		}
	}
	return err
}
