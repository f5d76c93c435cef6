// Package tui is one attached client: it draws panes and views on a terminal, and turns its keys into commands.
//
// Three kinds of goroutine share the work. The Bubble Tea loop owns the model, and so all views and modes. The
// keyboard's goroutine types into a pane by itself while the model has nothing to say, and otherwise waits for the
// loop, which keeps keys in order. A pane's own goroutine draws its output, through package screen.
package tui

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	tea "charm.land/bubbletea/v2"

	"ragtime/cmd/app"
	"ragtime/cmd/command"
	"ragtime/mux"
	"ragtime/term/rescue"
	"ragtime/tui/outer"
	"ragtime/tui/screen"
	"ragtime/tui/view"
	"ragtime/tui/views"
)

// answerTime is how long a terminal that will answer a question may take.
const answerTime = 250 * time.Millisecond

// Options configure Run.
type Options struct {
	App      *app.App
	Commands command.Table
	Clients  *Clients
	// Terminal is in raw mode and non-blocking, and has had outer.Enter. Run closes it.
	Terminal *os.File
	// Resized asks for the terminal to be measured and painted again.
	Resized <-chan struct{}
	// Caller is the rt that attached.
	Caller command.Caller
	// Pane, if set, is shown first.
	Pane *mux.Pane
	// Moved is told, outside all locks, of the focused pane whenever that may have changed. It may be nil.
	Moved func(*mux.Pane)
	// Pasting is told when a paste takes more than one read, and when it has ended. InPaste says that an earlier server last heard the former.
	Pasting func(bool)
	InPaste bool
	// Restarting reports whether the server is making way for another.
	Restarting func() bool
	// View, if set, is opened first, with ViewArg.
	View, ViewArg string
	// ReadOnly makes a client that only looks on.
	ReadOnly bool
}

// Ending is why a client ended with nothing wrong.
type Ending string

// The endings.
const (
	Detached Ending = "detached"
	Exited   Ending = "exited" // the last pane closed
	// Interrupted means that Run's context ended or the terminal went away.
	Interrupted Ending = "interrupted"
)

func (e Ending) Error() string { return string(e) }

// client is what the goroutines of one attached terminal share.
type client struct {
	Options
	ctx     context.Context
	end     context.CancelCauseFunc
	viewer  *mux.Viewer
	screen  *screen.Screen
	program *tea.Program
	running running
	// route is set while keys can go to a pane without the model seeing them.
	route atomic.Pointer[route]
}

// Run shows the UI until it ends. Nothing reads or writes the terminal after it returns.
func Run(ctx context.Context, o Options) (Ending, error) {
	newViewer := o.App.Mux.NewViewer
	if o.ReadOnly {
		newViewer = o.App.Mux.NewWatcher
	}
	c := &client{Options: o, viewer: newViewer()}
	defer c.viewer.Close()
	defer o.Terminal.Close()
	if o.Moved != nil {
		defer c.viewer.Watch(func() { o.Moved(c.viewer.Focused()) })()
	}
	if o.Pane != nil {
		if err := c.viewer.Show(o.Pane); err != nil {
			return "", err
		}
	}
	c.ctx, c.end = context.WithCancelCause(ctx)
	defer c.end(nil)
	var err error
	if c.screen, err = screen.New(o.Terminal, colorProfile(o.Caller), c.end); err != nil {
		return "", err
	}
	if !c.outer().ReadsUTF8() {
		c.screen.UseASCII()
	}
	c.run()

	var ending Ending
	switch cause := context.Cause(c.ctx); {
	case errors.As(cause, &ending):
		return ending, nil
	case ctx.Err() != nil, errors.Is(cause, io.EOF), errors.As(cause, new(*os.PathError)):
		return Interrupted, nil
	default:
		o.App.Log.Error("panic or failure in a client", "cause", cause)
		return "", fmt.Errorf("the UI failed, and the panes run on; see %s", o.App.Home.ServerLog())
	}
}

func (c *client) outer() outer.Env { return c.Caller.Env }

func (c *client) run() {
	c.screen.Send(outer.Questions())
	asked := time.Now()
	m := newModel(c)
	defer m.window.close()
	c.program = tea.NewProgram(m, tea.WithContext(c.ctx), tea.WithoutRenderer(), tea.WithInput(nil), tea.WithOutput(io.Discard),
		tea.WithEnvironment(c.Caller.Env), tea.WithColorProfile(colorProfile(c.Caller)), tea.WithoutSignalHandler(),
		tea.WithFPS(1)) // its frame timer runs for half a second after each message, even with no renderer

	defer c.Clients.leave(c)
	c.markActive()

	var workers sync.WaitGroup
	for _, work := range []func(){c.readKeyboard, c.followNews, c.followViews} {
		workers.Go(rescue.Func("a client", func() {
			defer c.endOnPanic()
			work()
		}))
	}
	_, err := c.program.Run()
	c.end(err)
	c.screen.Close()
	if !m.look.answered {
		time.Sleep(answerTime - time.Since(asked)) // or the answer would be typed at the user's shell
	}
	c.Terminal.Close() // which ends the keyboard's read
	workers.Wait()
	m.closeViews() // they may hold watches, or a copy of some work
}

func (c *client) followViews() {
	views.Watch(c.ctx, c.App, func(changed view.Changed) { c.program.Send(changed) })
}

// endOnPanic is deferred, so that a panic ends this client and no more.
func (c *client) endOnPanic() {
	if cause := recover(); cause != nil {
		c.end(fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
	}
}

// act is a message that has the loop call a function.
type act struct {
	do   func(*model)
	done chan struct{}
	// more says that another act follows at once, and will draw.
	more bool
}

// do has the loop call f, and waits until it has.
func (c *client) do(f func(*model)) { c.send(act{do: f}) }

func (c *client) send(a act) {
	a.done = make(chan struct{})
	c.program.Send(a)
	select {
	case <-a.done:
	case <-c.ctx.Done():
	}
}
