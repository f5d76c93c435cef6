// Package git runs git for the rest of Ragtime. It knows repositories, and no tasks.
//
// An agent can write anything in its worktree, and Ragtime runs git there unasked, outside the
// agent's sandbox. So a Repo is always told where its git directory is, and runs no hook, monitor
// or driver from the worktree. Other packages get only typed operations, and each of those keeps three rules:
//   - It passes --ignore-submodules to status and diff, and never uses add: else git runs itself in
//     nested repositories, under their settings.
//   - It uses diff-tree, which runs no external diff.
//   - It gives a ref's name in full, and puts --end-of-options or -- before names and paths.
package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"ragtime/term/rescue"
)

// Repo is one checkout of a repository. It reads the settings when it is opened, so keep it for one job.
type Repo struct {
	Dir       string // the top of the checkout; in a bare repository, the directory that was opened
	GitDir    string // holds this checkout's HEAD and index
	CommonDir string // holds what all checkouts share
	Bare      bool

	callerEnv []string  // as given to Open
	config    []setting // the user's, as far as they matter here
	trusted   string    // the checkout that was opened, if Dir is another
	asUser    bool
	index     string    // in place of the checkout's own, or ""
	objects   string    // if not "", the folder that takes new objects in place of the repository
	turn      *os.File  // a lock that each command inherits, so that it is held until the last has ended
	commits   *sync.Map // each knownCommit, by id
	noID      string    // the id of no object: all zeros
}

// A command is one run of git that needs more than arguments.
type command struct {
	Args   []string
	Config []string // settings for this command, as key=value
	Stdin  string
	Env    []string  // added to the rest, as for GIT_INDEX_FILE
	Stdout io.Writer // if set, it gets the output in place of the caller
}

// Error is a command that failed.
type Error struct {
	Command string // such as "merge"
	Status  int    // -1 if it did not exit by itself
	Stderr  string
	cause   error
}

var (
	locked    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`Unable to create '(.*\.lock)': File exists`) })
	nameClash = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`'refs/heads/(\S+)' exists; cannot create 'refs/heads/(\S+)'`)
	})
)

func (e *Error) Error() string {
	if lock := locked().FindStringSubmatch(e.Stderr); lock != nil {
		return "another git is at work; if none is, remove " + lock[1]
	}
	if strings.HasSuffix(e.Stderr, "cannot lock references") { // with reftable, git names no file
		return "another git is at work; if none is, remove tables.list.lock from the folders named reftable under .git"
	}
	if names := nameClash().FindStringSubmatch(e.Stderr); names != nil {
		return fmt.Sprintf("git cannot have a branch %s beside your branch %s: rename that, with `git branch -m %[2]s NEW`", names[2], names[1])
	}
	return fmt.Sprintf("git %s: %s", e.Command, cmp.Or(e.Stderr, e.cause.Error()))
}

func (e *Error) Unwrap() error { return e.cause }

// Exited reports whether err is git's exit with that status. For many commands, 1 means "no".
func Exited(err error, status int) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.Status == status
}

// run runs a command at the top of the checkout. It returns the output without its last newline,
// even if the command fails.
func (r Repo) run(ctx context.Context, args ...string) (string, error) {
	return r.do(ctx, command{Args: args})
}

// do is run for a command.
func (r Repo) do(ctx context.Context, c command) (string, error) {
	cmd, explain := r.process(ctx, c)
	var stdout bytes.Buffer
	cmd.Stdout = cmp.Or(c.Stdout, io.Writer(&stdout))
	if c.Stdin != "" {
		cmd.Stdin = strings.NewReader(c.Stdin)
	}
	err := cmd.Start()
	if err == nil {
		// Wait keeps one of the runtime's processors. With two gits on two cores, all else would stand still for up to 10 ms.
		select {
		case <-cmd.Stderr.(*errorOutput).closed:
		case <-time.After(50 * time.Millisecond): // a program that git has started may keep it open
		}
		err = cmd.Wait()
	}
	return strings.TrimSuffix(stdout.String(), "\n"), explain(err)
}

// errorOutput is a command's standard error, whose closing tells that it is about to end.
type errorOutput struct {
	bytes.Buffer
	closed chan struct{}
}

func (o *errorOutput) ReadFrom(r io.Reader) (int64, error) {
	defer close(o.closed)
	return o.Buffer.ReadFrom(r)
}

// process prepares a command. explain takes the error of its Run or Wait, and adds what git said.
func (r Repo) process(ctx context.Context, c command) (cmd *exec.Cmd, explain func(error) error) {
	var args []string
	for _, setting := range c.Config {
		args = append(args, "-c", setting)
	}
	cmd = exec.CommandContext(ctx, "git", append(args, c.Args...)...)
	stderr := &errorOutput{closed: make(chan struct{})}
	cmd.Dir, cmd.Env, cmd.Stderr = r.Dir, slices.Concat(r.environment(), c.Env), stderr
	if r.turn != nil {
		cmd.ExtraFiles = []*os.File{r.turn}
	}
	// With no terminal, nothing can stop to ask. On SIGTERM, git takes its lock files away.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = 2 * time.Second
	return cmd, func(err error) error {
		if err == nil || errors.Is(err, exec.ErrWaitDelay) {
			return nil
		}
		if ctx.Err() != nil { // what it says of being ended would only mislead
			return &Error{c.Args[0], -1, "", context.Cause(ctx)}
		}
		return &Error{c.Args[0], cmd.ProcessState.ExitCode(), strings.TrimSpace(stderr.String()), err}
	}
}

// InBackground asks git a question in the background, and returns the function that waits for the answer.
// Most of a small command's time is git's start, so several cost little more than one.
func InBackground[T any](ctx context.Context, ask func(context.Context) (T, error)) func() (T, error) {
	answer := sync.OnceValues(func() (T, error) { return ask(ctx) })
	rescue.Go("asking git", func() { _, _ = answer() })
	return answer
}

// Fields splits the output of a command that was given -z.
func Fields(out string) []string {
	return slices.DeleteFunc(strings.Split(out, "\x00"), func(field string) bool { return field == "" })
}
