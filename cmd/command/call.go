package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"ragtime/cmd/app"
	"ragtime/cmd/home"
	"ragtime/cmd/work"
	"ragtime/mux/agent"
	"ragtime/score"
	"ragtime/term"
	"ragtime/term/proc"
)

// Call is what one run of a command has to work with.
type Call struct {
	// Context ends when the caller goes away or the server stops.
	Context  context.Context
	Home     home.Home
	Commands Table
	App      *app.App // nil in a Local command
	Client   Client   // nil unless the call comes from a key or the palette
	Caller   Caller
	// Actor is whose changes the call makes. Peer is for the commands that an agent CLI itself runs.
	Actor score.Actor
	Peer  agent.Peer

	Stdin          io.Reader
	Stdout, Stderr io.Writer
	ToTerminal     bool // Stdout is one. It is set for Server commands that come from the CLI

	// Open has the caller read a file, in place of Stdin. The server could read neither its own mount
	// nor the caller's /dev/fd. It is set for Server commands that come from the CLI. See ReadText.
	Open func(path string) io.Reader
	// Printed waits until the output so far has reached the caller's own, and says if it has not.
	// It is set for Server commands that come from the CLI.
	Printed func() error
	// Resume is behind ResumeWith.
	Resume func(words []string)
	// Attach shows the UI on the caller's terminal, and returns on detach. It is set for Server commands that come from the CLI.
	Attach func(Attachment) error
	// LastClient returns the attached terminal that was last used, or nil. See Screen.
	LastClient func() Client
}

// An Attachment says how the UI begins.
type Attachment struct {
	Pane          string // the one in front, if not ""
	View, ViewArg string // the one that is open, if not "". See Views.Open
	ReadOnly      bool   // the terminal only looks on
	InPaste       bool   // it was in the middle of a paste when the last server ended
}

// Caller is the process that a call comes from.
type Caller struct {
	Cwd string
	Env []string
}

// Getenv reads the caller's environment.
func (c Caller) Getenv(name string) string { return proc.Getenv(c.Env, name) }

// Abs resolves a path as the caller would.
func (c Caller) Abs(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(c.Cwd, path)
}

// By is the caller as a service takes it. What the service tells on the way leaves the output alone.
func (c *Call) By() work.Caller {
	var telling sync.Mutex
	return work.Caller{Actor: c.Actor, Cwd: c.Caller.Cwd, Env: c.Caller.Env, Tell: func(text string) {
		telling.Lock()
		defer telling.Unlock()
		if c.Client != nil {
			c.Client.Flash(text)
		} else {
			fmt.Fprintln(c.Stderr, term.SafeLine(text))
		}
	}}
}

// Say prints lines that may have others' text in them.
func (c *Call) Say(lines ...string) {
	for _, line := range lines {
		c.Printf("%s\n", term.SafeLine(line))
	}
}

// InPane reports whether the caller runs in a pane, and so has no terminal of its own to attach.
func (c *Call) InPane() bool {
	return c.Peer.InPane || c.App.Mux.Pane(c.Caller.Getenv("RAGTIME_SHELL_ID")) != nil
}

// ResumeWith names the command that rt is to send to the next server, if this one is lost from now on.
// It is for a command that has made its change and only waits. What it prints from now on is held until it ends or calls this again.
func (c *Call) ResumeWith(words ...string) {
	if c.Resume != nil {
		c.Resume(words)
	}
}

// Printf writes to the caller's output.
func (c *Call) Printf(format string, args ...any) { fmt.Fprintf(c.Stdout, format, args...) }

// Query is embedded in the arguments of a command that reports something.
type Query struct {
	JSON bool `flag:"json" help:"print JSON"`
}

// Patience is embedded in the arguments of a command that waits.
type Patience struct {
	Timeout time.Duration `flag:"timeout" help:"give up after this long, such as 30s, and exit 124"`
}

func (p Patience) timeout() time.Duration { return p.Timeout }

// Limit returns a context that ends with the timeout, if one was given. Return its Err to exit 124.
func (p Patience) Limit(ctx context.Context) (context.Context, context.CancelFunc) {
	if p.Timeout == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, p.Timeout)
}

// Exit is an error with its own exit code. With no Message, nothing is printed.
type Exit struct {
	Code    int
	Message string
}

func (e *Exit) Error() string { return e.Message }

// Usagef returns an error that exits 2.
func Usagef(format string, args ...any) error {
	return &Exit{Code: 2, Message: fmt.Sprintf(format, args...)}
}

// Outcome turns a command's error into an exit code and a message.
func Outcome(err error) (code int, message string) {
	var exit *Exit
	switch {
	case err == nil:
		return 0, ""
	case errors.As(err, &exit):
		return exit.Code, err.Error()
	case errors.Is(err, context.DeadlineExceeded):
		return 124, strings.ReplaceAll(err.Error(), context.DeadlineExceeded.Error(), "timed out")
	}
	return 1, err.Error()
}
