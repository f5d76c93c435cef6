package verbs

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"ragtime/cmd/command"
	"ragtime/mux"
	"ragtime/mux/layout"
	"ragtime/term/rescue"
)

// Headings in the key help.
const (
	paneKeys   = "Panes"
	windowKeys = "Windows"
)

// paneTarget is embedded in the arguments of a command that acts on a pane or its window.
type paneTarget struct {
	Pane   string `flag:"pane" value:"NAME" complete:"session" help:"the pane to act on; by default the focused one, or the one that rt runs in"`
	Window int    `flag:"window" value:"NUMBER" help:"act on this window's focused pane"`
}

func (t paneTarget) find(call *command.Call) (*mux.Pane, error) {
	switch own := call.Caller.Getenv("RAGTIME_SHELL_ID"); {
	case t.Pane != "":
		return call.App.Pane(t.Pane)
	case t.Window != 0:
		return focusedIn(call, t.Window)
	case call.Client != nil:
		if pane := call.Client.Viewer().Focused(); pane != nil {
			return pane, nil
		}
		return nil, errors.New("there is no pane")
	case own != "":
		return call.App.Pane(own)
	}
	return nil, command.Usagef("outside a pane, say which one with --pane NAME or --window NUMBER")
}

func focusedIn(call *command.Call, number int) (*mux.Pane, error) {
	for _, window := range call.App.Mux.Windows() {
		if window.Number == number {
			return window.Focused, nil
		}
	}
	return nil, fmt.Errorf("there is no window %d", number)
}

// paneOrWindow finds a pane by its name, or else by its window's number.
func paneOrWindow(call *command.Call, word string) (*mux.Pane, error) {
	pane, err := call.App.Pane(word)
	if number, notNumber := strconv.Atoi(word); err != nil && notNumber == nil {
		return focusedIn(call, number)
	}
	return pane, err
}

// cutArgs say where a pane goes beside another.
type cutArgs struct {
	Size layout.Length `flag:"size" help:"its width or height, in cells or as a percentage such as 30%"`
	Full bool          `flag:"full" help:"run along the whole window"`
}

func (a cutArgs) cut(side string) layout.Cut {
	cut := layout.Cut{Before: side == "left" || side == "up", Full: a.Full, Length: a.Size}
	if side == "up" || side == "down" {
		cut.Axis = layout.Rows
	}
	return cut
}

// givenOrAsked calls do with the words that were given. With none, it asks a client for them.
func givenOrAsked(call *command.Call, words []string, label, initial string, do func(string) error) error {
	switch {
	case len(words) > 0:
		return do(strings.Join(words, " "))
	case call.Client == nil:
		return command.Usagef("give the %s", strings.ToLower(label))
	}
	call.Client.Prompt(label, initial, do)
	return nil
}

// follow takes a client to a pane that it has moved. A shell's command takes nobody's focus.
func follow(call *command.Call, pane *mux.Pane, moved error) error {
	if moved != nil || call.Client == nil {
		return moved
	}
	return call.Client.Viewer().Show(pane)
}

// declareOnWindow is declareOnPane for a command that needs the pane's window too.
func declareOnWindow[A targeted](spec command.Spec, run func(*command.Call, *mux.Pane, mux.Window, A) error) {
	declareOnPane(spec, func(call *command.Call, pane *mux.Pane, args A) error {
		window, err := call.App.Mux.WindowOf(pane)
		if err != nil {
			return err
		}
		return run(call, pane, window, args)
	})
}

type targeted interface {
	find(*command.Call) (*mux.Pane, error)
}

// declareOnPane declares a command whose arguments embed paneTarget.
func declareOnPane[A targeted](spec command.Spec, run func(*command.Call, *mux.Pane, A) error) {
	declare(spec, func(call *command.Call, args A) error {
		pane, err := args.find(call)
		if err != nil {
			return err
		}
		return run(call, pane, args)
	})
}

// spawnForCaller starts a pane. A client is taken to it; the CLI is told its name.
func spawnForCaller(call *command.Call, spec mux.Spec) error {
	if call.Client != nil {
		spec.Place.Viewer = call.Client.Viewer()
		call.Client.CloseViews()
	}
	pane, err := call.App.Mux.Spawn(spec)
	if err == nil && call.Client == nil {
		call.Printf("%s\n", pane.Name())
	}
	return err
}

// closePanes kills panes, after asking if the call comes from a client.
func closePanes(call *command.Call, question string, panes ...*mux.Pane) error {
	if call.Client == nil {
		return call.App.Mux.Kill(panes...)
	}
	call.Client.Confirm(question, func() error {
		// The next key must find them gone, but not wait for stubborn processes.
		call.App.Mux.ClosePanes(panes...)
		rescue.Go("closing panes", func() {
			if err := call.App.Mux.Kill(panes...); err != nil {
				call.Client.Flash(err.Error())
			}
		})
		return nil
	})
	return nil
}
