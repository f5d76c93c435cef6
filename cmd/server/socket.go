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
	"sync/atomic"
	"time"

	"ragtime/cmd/app"
	"ragtime/cmd/cli/wire"
	"ragtime/cmd/command"
	"ragtime/score"
	"ragtime/term/confine"
	"ragtime/term/proc"
	"ragtime/term/rescue"
)

// farewell is how long a stopping server waits for a client to take its last words.
const farewell = time.Second

var errAbandoned = errors.New("the caller has given up")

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
	case <-time.After(4 * farewell):
		s.app.Log.Warn("stopping with a command still running")
	}
}

// exchange is one connection.
type exchange struct {
	*wire.Conn
	// restarting ends when the server makes way for the next.
	restarting context.Context
	cancel     func()
	resumable  atomic.Bool
}

// resumeWith leaves the command to the next server, if there is to be one.
func (e *exchange) resumeWith(words []string) {
	e.resumable.Store(true)
	_ = e.SendJSON(wire.Heard, wire.Words(words)) // the command finds out if its caller has gone
	if e.restarting.Err() != nil {
		e.cancel()
	}
}

func (s *socket) answer(server context.Context, conn *wire.Conn) {
	defer conn.Close()
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	restarting, restart := context.WithCancel(context.Background())
	defer restart()
	e := &exchange{Conn: conn, restarting: restarting, cancel: cancel}
	defer context.AfterFunc(server, rescue.Func("a connection", func() {
		// A command that the next server cannot take up is given time to finish.
		if errors.Is(context.Cause(server), errRestarting) {
			if restart(); !e.resumable.Load() {
				select {
				case <-ctx.Done():
				case <-time.After(2 * farewell):
				}
			}
		}
		cancel()
		_ = conn.SetDeadline(time.Now().Add(farewell))
	}))()
	err := rescue.Call("a command", func() error { return s.run(ctx, server, e) })
	if restarting.Err() != nil && e.resumable.Load() {
		return
	}
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		err = context.Cause(server)
	}
	var result wire.Result
	result.Code, result.Message = command.Outcome(err)
	_ = conn.SendJSON(wire.Done, result)
}

func (s *socket) run(ctx, server context.Context, conn *exchange) error {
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
		return fmt.Errorf("the running server is rt %s, which cannot talk to this rt; "+
			"`rt restart` moves it to this version, and ends no pane", app.Version())
	}
	words := wire.Strings(req.Words)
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
	resume := conn.resumeWith
	switch {
	case req.ID == "":
		resume = nil
	case invocation.Repeats:
		resume(words)
	default:
		_ = conn.Send(wire.Heard, nil) // a hook's caller may have gone
	}
	if invocation.Hidden && !invocation.Repeats { // a hook waits longer for slow rules than for a frozen server
		defer rescue.After(time.Second, "a connection", func() { _ = conn.Send(wire.Working, nil) }).Stop()
	}
	ctx, remote := newRemote(ctx, server, conn.Conn)
	defer remote.close()
	peer := s.app.Agents.Peer(pid)
	env := strings.FieldsFunc(string(req.Env), func(r rune) bool { return r == 0 })
	if peer.ShellID == "" && conn.HungUp() { // the system no longer knows where a hook that is heard late came from
		peer.ShellID = proc.Getenv(env, "RAGTIME_SHELL_ID")
	}
	call := &command.Call{
		Context: ctx, Home: s.app.Home, Commands: s.table, App: s.app, Peer: peer, Actor: s.app.Actor(peer),
		Caller: command.Caller{Cwd: string(req.Cwd), Env: env},
		Stdin:  remote, Stdout: conn.Stream(wire.Output), Stderr: conn.Stream(wire.ErrorOutput),
	}
	call.Open, call.Printed, call.ToTerminal = remote.open, remote.printed, req.ToTerminal
	call.Attach = func(how command.Attachment) error { return attach(call, remote, how) }
	call.Resume = resume
	call.LastClient = clients.Last
	if !invocation.Hidden {
		if call.Actor.Caller = (&score.Caller{HungUp: conn.HungUp}); invocation.Repeats {
			call.Actor.Caller.Request = req.ID
		}
		s.app.Work.Locate(call.Actor, call.Caller.Cwd)
	}
	return invocation.Run(call)
}
