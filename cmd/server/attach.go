package server

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"ragtime/cmd/command"
	"ragtime/mux"
	"ragtime/score"
	"ragtime/term/pty"
	"ragtime/term/rescue"
	"ragtime/term/watch"
	"ragtime/tui"
	"ragtime/tui/outer"
)

// clients are the attached terminals of this process's server.
var clients tui.Clients

// attach shows the UI on the caller's terminal.
func attach(call *command.Call, caller *remote, how command.Attachment) (err error) {
	o := tui.Options{View: how.View, ViewArg: how.ViewArg, ReadOnly: how.ReadOnly, InPaste: how.InPaste}
	var pane *mux.Pane
	if how.Pane != "" {
		if pane, err = call.App.Pane(how.Pane); err != nil {
			return err
		}
	}
	if call.InPane() {
		if pane == nil {
			return errors.New("this is already a pane of Ragtime, and rt does not nest; `rt sh` opens another window")
		}
		return clients.Show(pane)
	}
	// What is left of an ended pane may be a terminal that the human started from it.
	if s, _ := call.App.Agents.Get(call.Actor.ShellID); call.Actor.Name != score.Human && !o.ReadOnly && (call.Actor.ShellID == "" || s.Outside && s.Live()) {
		return fmt.Errorf("keys in the UI count as the human's, and this is %s: `rt attach --read-only` only looks", call.Actor.Name)
	}
	if call.Caller.Getenv("TERM") == "dumb" {
		return errors.New("TERM is dumb, and the UI needs a terminal that can move its cursor")
	}
	o.Moved, o.Pasting = noteState(call, how)
	o.Restarting = func() bool { return errors.Is(context.Cause(caller.server), errRestarting) }
	terminal, err := caller.borrowTerminal()
	if err != nil {
		return err
	}
	defer terminal.Close()
	spare, err := pty.Duplicate(terminal)
	if err != nil {
		return err
	}
	defer unix.Close(spare)
	_, _ = unix.Write(spare, []byte(outer.Enter))
	o.Terminal, o.Resized, o.Pane = terminal, caller.resized, pane
	ending, err := runUI(call, o)
	if err != nil {
		return err
	}
	if o.Restarting() {
		return errRestarting // the caller keeps its terminal as it is, for the next server
	} else if caller.server.Err() != nil {
		ending = "server stopped"
	}
	// The caller restores its terminal on hearing from the server. If it cannot hear, it has been killed.
	if _, err := fmt.Fprintf(call.Stdout, "[%s]\n", ending); err != nil {
		_, _ = unix.Write(spare, []byte(outer.Leave))
		_ = unix.SetNonblock(spare, false)
	}
	return nil
}

func runUI(call *command.Call, o tui.Options) (tui.Ending, error) {
	if o.ReadOnly && len(call.App.Mux.Windows()) == 0 {
		return "", errors.New("there is no window to watch")
	}
	if o.Pane == nil {
		if err := call.App.Mux.EnsureWindow(mux.Spec{Dir: call.Caller.Cwd, Env: call.Caller.Env}); err != nil {
			return "", err
		}
	}
	o.App, o.Commands, o.Caller, o.Clients = call.App, call.Commands, call.Caller, &clients
	return tui.Run(call.Context, o)
}

// noteState keeps the caller told of how to go on through the next server: in which window, and whether within a paste.
func noteState(call *command.Call, how command.Attachment) (moved func(*mux.Pane), pasting func(bool)) {
	var shown atomic.Pointer[mux.Pane]
	var inPaste atomic.Bool
	inPaste.Store(how.InPaste)
	note := func() {
		pane := how.Pane
		if p := shown.Load(); p != nil {
			pane = p.ID()
		}
		call.ResumeWith("reattach", "--read-only="+strconv.FormatBool(how.ReadOnly), "--in-paste="+strconv.FormatBool(inPaste.Load()), "--", pane)
	}
	note()
	changed := watch.NewSignal()
	rescue.Go("a client's state", func() { // apart, since a caller that is suspended reads nothing
		for {
			select {
			case <-changed:
				note()
			case <-call.Context.Done():
				return
			}
		}
	})
	moved = func(pane *mux.Pane) {
		if pane != nil && shown.Swap(pane) != pane {
			changed.Raise()
		}
	}
	return moved, func(now bool) {
		inPaste.Store(now)
		changed.Raise()
	}
}
