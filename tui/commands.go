package tui

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"ragtime/cmd/app"
	"ragtime/cmd/command"
	"ragtime/term/rescue"
	"ragtime/tui/keymap"
	"ragtime/tui/pager"
	"ragtime/tui/view"
)

const (
	// commandPatience is how long keys wait for the command before them. One that takes longer runs on beside them.
	commandPatience = 3 * time.Second
	// maxOutput bounds what is kept of a command's output.
	maxOutput = 256 << 10
)

// onlyLook is the commands that a read-only client may run.
var onlyLook = []string{"detach", "help", "redraw", "sidebar", "copy-mode", "window select", "window choose"}

var errReadOnly = errors.New("this terminal is read-only")

// running is the commands that the next key should wait for.
type running struct {
	mu   sync.Mutex
	done []chan struct{}
}

func (r *running) add() chan struct{} {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.done = append(r.done, make(chan struct{}))
	return r.done[len(r.done)-1]
}

func (r *running) take() (done []chan struct{}) {
	r.mu.Lock()
	defer r.mu.Unlock()
	done, r.done = r.done, nil
	return done
}

// awaitCommands is what makes text typed right after a split go to the new pane.
func (c *client) awaitCommands() {
	for _, done := range c.running.take() {
		select {
		case <-done:
		case <-c.ctx.Done():
		case <-time.After(commandPatience):
		}
	}
}

// start does work off the loop, so that a slow command never freezes the screen, and shows its error.
func (c *client) start(work func() error) {
	done := c.running.add()
	rescue.Go("a command", func() {
		defer close(done)
		err := rescue.Call("a command", work)
		c.do(func(m *model) {
			// News of a change is gathered for a moment, and the next key must not act on what was shown before it.
			if top := m.top(); top != nil {
				m.later(top.Update(view.Records))
			}
			if _, message := command.Outcome(err); message != "" {
				m.Fail(err)
			}
		})
	})
}

// startCommand starts a command line of the table. It returns only a mistake in the line.
func (c *client) startCommand(words []string) error {
	invocation, err := keymap.Parse(c.Commands, words)
	if err != nil {
		return err
	}
	if c.ReadOnly && !slices.Contains(onlyLook, invocation.Name) {
		return errReadOnly
	}
	c.start(func() error {
		var out output
		defer func() { c.show(strings.Join(words, " "), out.String()) }()
		return invocation.Run(&command.Call{
			Context: c.ctx, Home: c.App.Home, Commands: c.Commands, App: c.App, Client: c, Actor: app.AtUI,
			Caller: command.Caller{Cwd: c.paneDir(), Env: c.Caller.Env},
			Stdin:  strings.NewReader(""), Stdout: &out, Stderr: &out,
		})
	})
	return nil
}

// show puts a short line of a command's output in the status bar, and more than that in a popup.
func (c *client) show(title, text string) {
	if text = strings.TrimRight(text, "\n"); text == "" {
		return
	}
	c.do(func(m *model) {
		if !strings.Contains(text, "\n") && len(text) < m.size.X/2 {
			m.Flash(text)
		} else {
			pager.Note{Heading: title, Body: pager.Text(text)}.Show(m)
		}
	})
}

func (c *client) showPane(name string) error {
	p, err := c.App.Pane(name)
	if err != nil {
		return err
	}
	return c.viewer.Show(p)
}

// paneDir is the directory of the focused pane, or else of the client.
func (c *client) paneDir() string {
	if p := c.viewer.Focused(); p != nil {
		return p.Foreground().Dir
	}
	return c.Caller.Cwd
}

// output keeps the start of what a command prints.
type output struct {
	mu   sync.Mutex
	text []byte
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.text = append(o.text, p[:min(len(p), maxOutput-len(o.text))]...)
	return len(p), nil
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.text) == maxOutput {
		return string(o.text) + "\n… run the command in a shell to see the rest"
	}
	return string(o.text)
}
