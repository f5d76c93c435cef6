// Package git runs git for the rest of Ragtime. It knows repositories, and no tasks.
//
// An agent can write anything in its worktree, and Ragtime runs git there unasked, outside the
// agent's sandbox. So a Repo is always told where its git directory is, and runs no hook, monitor
// or driver from the worktree. Three things are left to callers:
//   - Pass --ignore-submodules=dirty to status and diff, and use Snapshot in place of add: else git
//     runs itself in nested repositories, under their settings.
//   - Use diff-tree, which runs no external diff.
//   - Make a ref's name with Escape, give it in full (refs/heads/…), and put -- before paths.
package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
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
	index     string // in place of the checkout's own, or ""
	noID      string // the id of no object: all zeros
}

// Cmd is a command that needs more than arguments.
type Cmd struct {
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

func (e *Error) Error() string {
	return fmt.Sprintf("git %s: %s", e.Command, cmp.Or(e.Stderr, e.cause.Error()))
}

func (e *Error) Unwrap() error { return e.cause }

// Exited reports whether err is git's exit with that status. For many commands, 1 means "no".
func Exited(err error, status int) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.Status == status
}

// Run runs a command at the top of the checkout. It returns the output without its last newline,
// even if the command fails.
func (r Repo) Run(ctx context.Context, args ...string) (string, error) {
	return r.Do(ctx, Cmd{Args: args})
}

// Do is Run for a Cmd.
func (r Repo) Do(ctx context.Context, c Cmd) (string, error) {
	var args []string
	for _, setting := range c.Config {
		args = append(args, "-c", setting)
	}
	cmd := exec.CommandContext(ctx, "git", append(args, c.Args...)...)
	cmd.Dir, cmd.Env = r.Dir, slices.Concat(r.environment(), c.Env)
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = cmp.Or(c.Stdout, io.Writer(&stdout)), &stderr
	if c.Stdin != "" {
		cmd.Stdin = strings.NewReader(c.Stdin)
	}
	// With no terminal, nothing can stop to ask. On SIGTERM, git takes its lock files away.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = 2 * time.Second
	err := cmd.Run()
	out := strings.TrimSuffix(stdout.String(), "\n")
	if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return out, nil
	}
	if ctx.Err() != nil { // what it says of being ended would only mislead
		return out, &Error{c.Args[0], -1, "", context.Cause(ctx)}
	}
	return out, &Error{c.Args[0], cmd.ProcessState.ExitCode(), strings.TrimSpace(stderr.String()), err}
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
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}
