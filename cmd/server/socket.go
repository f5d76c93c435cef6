package server

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"time"

	"ragtime/cmd/app"
	"ragtime/cmd/cli/wire"
	"ragtime/cmd/command"
	"ragtime/score"
	"ragtime/term/confine"
	"ragtime/term/rescue"
	"ragtime/tui"
)

// farewell is how long a stopping server waits for a client to take its last words.
const farewell = time.Second

var (
	errStopping  = errors.New("the server has stopped")
	errAbandoned = errors.New("the caller has given up")
)

// socket runs the commands that arrive from the CLI.
type socket struct {
	app   *app.App
	table command.Table
	stop  func()
}

func (s *socket) serve(ctx context.Context, listener *net.UnixListener) {
	context.AfterFunc(ctx, rescue.Func("closing the socket", func() { listener.Close() }))
	var calls sync.WaitGroup
	for ctx.Err() == nil {
		conn, err := listener.AcceptUnix()
		if err == nil {
			calls.Go(rescue.Func("a connection", func() { s.answer(ctx, &wire.Conn{UnixConn: conn}) }))
		} else if ctx.Err() == nil { // out of descriptors, until a call ends
			s.app.Log.Error("accept", "error", err)
			time.Sleep(100 * time.Millisecond)
		}
	}
	ended := make(chan struct{})
	rescue.Go("waiting for commands", func() { calls.Wait(); close(ended) })
	select {
	case <-ended:
	case <-time.After(3 * farewell):
		s.app.Log.Warn("stopping with a command still running")
	}
}

func (s *socket) answer(ctx context.Context, conn *wire.Conn) {
	defer conn.Close()
	defer context.AfterFunc(ctx, rescue.Func("a connection", func() { _ = conn.SetDeadline(time.Now().Add(farewell)) }))()
	err := rescue.Call("a command", func() error { return s.run(ctx, conn) })
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		err = errStopping
	}
	var result wire.Result
	result.Code, result.Message = command.Outcome(err)
	_ = conn.SendJSON(wire.Done, result)
}

func (s *socket) run(ctx context.Context, conn *wire.Conn) error {
	pid, err := conn.Peer()
	if err != nil {
		return err
	}
	refusal := confine.Admit(pid, conn.HungUp) // at once, while the pid is still the caller's
	first, err := conn.Receive()
	if err := cmp.Or(refusal, err); err != nil {
		return err
	}
	if first.Kind == wire.Stop {
		if conn.HungUp() {
			return errAbandoned
		}
		s.stop()
		return nil
	}
	var req wire.Request
	if err := json.Unmarshal(first.Payload, &req); err != nil || req.Version != wire.Version {
		return fmt.Errorf("the running server is rt %s, which cannot talk to this rt; its panes are untouched. "+
			"When they can end, run `rt stop`, and the next `rt` starts the new version", app.Version())
	}
	words := make([]string, len(req.Words))
	for i, word := range req.Words {
		words[i] = string(word)
	}
	invocation, err := s.table.Parse(words)
	if err != nil {
		return fmt.Errorf("%w (says the running server, rt %s)", err, app.Version())
	}
	if invocation.Where != command.Server {
		return command.Usagef("%q does not run in the server", invocation.Name)
	}
	// A hook tells of something that has happened, which is no less true for being heard late.
	if !invocation.Hidden && conn.HungUp() {
		return errAbandoned
	}
	if invocation.Hidden { // a hook waits longer for slow rules than for a frozen server
		defer rescue.After(time.Second, "a connection", func() { _ = conn.Send(wire.Working, nil) }).Stop()
	}
	ctx, remote := newRemote(ctx, conn)
	defer remote.close()
	peer := s.app.Agents.Peer(pid)
	call := &command.Call{
		Context: ctx, Home: s.app.Home, Commands: s.table, App: s.app, Peer: peer, Actor: s.app.Actor(peer),
		Caller: command.Caller{Cwd: string(req.Cwd), Env: strings.FieldsFunc(string(req.Env), func(r rune) bool { return r == 0 })},
		Stdin:  remote, Stdout: conn.Stream(wire.Output), Stderr: conn.Stream(wire.ErrorOutput),
	}
	call.Open, call.Printed, call.ToTerminal = remote.open, remote.printed, req.ToTerminal
	call.Attach = func(pane string) error { return attach(call, remote, pane, tui.Options{}) }
	call.AttachView = func(view, arg string) error { return attach(call, remote, "", tui.Options{View: view, ViewArg: arg}) }
	call.Watch = func() error { return attach(call, remote, "", tui.Options{ReadOnly: true}) }
	call.LastClient = clients.Last
	if !invocation.Hidden {
		call.Actor.Caller = &score.Caller{HungUp: conn.HungUp}
		s.app.UseProject(call.Actor, call.Caller.Cwd)
	}
	return invocation.Run(call)
}
