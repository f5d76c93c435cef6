package verbs

import (
	"errors"

	"ragtime/cmd/command"
	"ragtime/mux"
)

// Headings in the key help.
const (
	paneKeys   = "Panes"
	windowKeys = "Windows"
)

// paneTarget is embedded in the arguments of a command that acts on a pane or its window.
type paneTarget struct {
	Pane string `flag:"pane" value:"NAME" complete:"session" help:"the pane to act on; by default the focused one, or the one that rt runs in"`
}

func (t paneTarget) find(call *command.Call) (*mux.Pane, error) {
	switch own := call.Caller.Getenv("RAGTIME_SHELL_ID"); {
	case t.Pane != "":
		return call.App.Pane(t.Pane)
	case call.Client != nil:
		if pane := call.Client.Viewer().Focused(); pane != nil {
			return pane, nil
		}
		return nil, errors.New("there is no pane")
	case own != "":
		return call.App.Mux.Find(own)
	}
	return nil, command.Usagef("outside a pane, say which one with --pane NAME")
}

// declareOnPane declares a command whose arguments embed paneTarget.
func declareOnPane[A interface {
	find(*command.Call) (*mux.Pane, error)
}](spec command.Spec, run func(*command.Call, *mux.Pane, A) error) {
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
		go func() {
			if err := call.App.Mux.Kill(panes...); err != nil {
				call.Client.Flash(err.Error())
			}
		}()
		return nil
	})
	return nil
}
