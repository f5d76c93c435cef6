package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"ragtime/term/pty"
	"ragtime/term/rescue"
)

// killGrace is how long a process may take to end when asked.
const killGrace = 2 * time.Second

// Running is a job as its Handler sees it. What is written to it goes to the log.
type Running struct {
	ID string
	Spec
	// Result is any JSON value, for event.job["result"].
	Result any

	runner  *Runner
	log     *logFile
	release func() // gives back its place among the jobs that run
	keep    bool
}

func (j *Running) Write(p []byte) (int, error) { return j.log.Write(p) }

// Note adds a line of Ragtime's own to the log.
func (j *Running) Note(format string, args ...any) { j.log.note(fmt.Sprintf(format, args...)) }

// Output returns what the log has so far. The middle of a very long one is left out.
func (j *Running) Output() string { return j.log.text() }

// Keep has the job's log outlast those of other jobs, since someone will be told to read it.
func (j *Running) Keep() { j.keep = true }

// Idle says that the job only waits from now on, so that it does not count toward the limit on those that run.
func (j *Running) Idle() { j.release() }

// Environment returns the variables that Exec starts from.
func (j *Running) Environment() []string { return slices.Concat(j.runner.options.Env, j.Env) }

// ExitError is the error of a program that ended with another status than 0.
type ExitError struct{ pty.Exit }

func (e *ExitError) Error() string { return e.String() }

// A tree is the processes of one program that a job runs.
type tree struct {
	pty.Tree
	job string
}

func (j *Running) perform(ctx context.Context) error {
	if !j.isHandler() {
		return j.Exec(ctx, j.Command, j.Dir, nil)
	}
	j.runner.mu.Lock()
	handler := j.runner.handlers[j.Command[0]]
	j.runner.mu.Unlock()
	if handler == nil {
		return fmt.Errorf("cannot run %q: the server has no such job", j.Command[0])
	}
	return handler(ctx, j)
}

// Exec runs a program as part of the job, with env on top of the job's. It returns when the
// program and all that it started are gone.
func (j *Running) Exec(ctx context.Context, argv []string, dir string, env []string) error {
	return j.ExecOnly(ctx, argv, dir, append(j.Environment(), env...))
}

// ExecOnly is Exec with env in place of the job's.
func (j *Running) ExecOnly(ctx context.Context, argv []string, dir string, env []string) error {
	if len(argv) == 0 {
		return errors.New("there is no command to run")
	}
	r := j.runner
	if argv[0] == "rt" && r.options.Program != "" {
		argv = slices.Concat([]string{r.options.Program}, argv[1:])
	}
	dir = cmp.Or(dir, os.Getenv("HOME"), "/")
	output, printed, err := os.Pipe()
	if err != nil {
		return err
	}
	defer output.Close()
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	j.log.onFlood(end)

	serial := r.noteTree(0, tree{job: j.ID})
	defer r.dropTree(serial)
	own := pty.Tree{Mark: r.owner.Mark(serial)}
	env = lastOfEach(slices.Concat(env, []string{"PWD=" + dir, "RAGTIME_JOB=" + j.ID}))
	var wait func() pty.Exit
	own.Leader, wait, err = pty.StartPlain(pty.Command{Argv: argv, Dir: dir, Env: env, Mark: own.Mark}, printed)
	if printed.Close(); err != nil {
		return err
	}
	r.noteTree(serial, tree{own, j.ID})

	exited, copied := make(chan pty.Exit, 1), make(chan struct{})
	rescue.Go("a job's program", func() { exited <- wait() })
	rescue.Go("a job's output", func() {
		defer close(copied)
		_, _ = io.Copy(j.log, output) // the log takes anything
	})
	left := 0
	select {
	case exit := <-exited:
		if left = own.Size(); exit.Code != 0 {
			err = &ExitError{exit}
		}
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	if left > 0 || ctx.Err() != nil {
		if err := pty.EndPlain(killGrace, own); err != nil {
			r.options.Log.Error("cannot end a job", "job", j.ID, "error", err)
		}
	}
	// Only a process that could not be found or ended still holds the pipe.
	_ = output.SetReadDeadline(time.Now().Add(killGrace))
	<-copied
	if left > 0 {
		j.Note("ended what the command left running (%d)", left)
	}
	return err
}

// lastOfEach drops the variables that a later one sets again, and those that would name a session.
func lastOfEach(env []string) (kept []string) {
	seen := map[string]bool{"RAGTIME_SHELL_ID": true, "RAGTIME_SESSION": true}
	for _, variable := range slices.Backward(env) {
		if name, _, _ := strings.Cut(variable, "="); !seen[name] {
			seen[name], kept = true, append(kept, variable)
		}
	}
	return kept
}

// noteTree records a tree under a serial, or with 0 under a new one.
func (r *Runner) noteTree(serial uint32, t tree) uint32 {
	r.mu.Lock()
	defer r.mu.Unlock()
	if serial == 0 {
		r.serial++
		serial = r.serial
	}
	r.trees[serial] = t
	return serial
}

func (r *Runner) dropTree(serial uint32) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.trees, serial)
}

// ActorOf names the job that a process is part of, or returns "".
func (r *Runner) ActorOf(pid int) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.trees) == 0 {
		return ""
	}
	mark := pty.MarkOf(pid)
	session, _ := unix.Getsid(pid) // a process that has gone is in none
	for serial, t := range r.trees {
		if mark == r.owner.Mark(serial) || session > 0 && session == t.Leader {
			return Actor + ":" + t.job
		}
	}
	return ""
}
