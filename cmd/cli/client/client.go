// Package client runs commands on a home's server, and starts and stops that server.
package client

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/term"

	"ragtime/cmd/cli/wire"
	"ragtime/cmd/command"
	"ragtime/cmd/home"
)

// ErrNoServer means that no server listens in the home.
var ErrNoServer = errors.New("no server is running")

// grace lets a server that works be the one to end a wait, since it can say what it waited for.
const grace = time.Second

// Request is one command line for the server. Absent streams are empty or discarded.
type Request struct {
	Words          []string
	Start          bool          // start the server if none runs
	Timeout        time.Duration // the command's own, which holds even if the server is frozen; none if zero
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Cwd            string   // this process's by default
	Env            []string // this process's by default
}

// Run carries out a Server or Hidden command of the table. Its failure is a *command.Exit.
// A command that attaches takes over this process's terminal.
func Run(ctx context.Context, h home.Home, req Request) error {
	if req.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, req.Timeout+grace, fmt.Errorf("%w: the server does not answer", context.DeadlineExceeded))
		defer cancel()
	}
	err := attempt(ctx, h, req)
	for tries := 1; tries < 3 && errors.Is(err, errUnheard); tries++ {
		err = attempt(ctx, h, req)
	}
	return err
}

// errUnheard means that the server ended without reading the request, which is therefore safe to send again.
var errUnheard = errors.New("it ended before it heard the command")

func attempt(ctx context.Context, h home.Home, req Request) error {
	conn, err := dial(h)
	if errors.Is(err, ErrNoServer) && req.Start {
		conn, err = start(h)
	}
	if err != nil {
		return err
	}
	defer conn.Close()
	result, err := converse(ctx, conn, req)
	var exit *command.Exit
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.As(err, &exit):
		return err
	case err != nil:
		return fmt.Errorf("lost the server (%w); see %s", err, h.ServerLog())
	case result.Code != 0:
		return &command.Exit{Code: result.Code, Message: result.Message}
	}
	return nil
}

func dial(h home.Home) (*wire.Conn, error) {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Net: "unix", Name: h.Socket()})
	for _, absent := range []error{syscall.ENOENT, syscall.ECONNREFUSED, syscall.ENOTDIR, syscall.EINVAL} {
		if errors.Is(err, absent) {
			return nil, fmt.Errorf("%w in %s; start one with `rt` or `rt start`", ErrNoServer, h)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot reach the server: %w", err)
	}
	c := &wire.Conn{UnixConn: conn}
	if _, err := c.Peer(); err != nil { // the environment, with its secrets, goes only to the user's own server
		c.Close()
		return nil, err
	}
	return c, nil
}

func converse(ctx context.Context, conn *wire.Conn, req Request) (result wire.Result, err error) {
	var lent atomic.Bool
	defer context.AfterFunc(ctx, func() {
		// The server stops painting before it answers. Without that wait, a last frame could land on the shell's screen.
		if !lent.Load() || errors.Join(conn.CloseWrite(), conn.SetReadDeadline(time.Now().Add(grace))) != nil {
			conn.Close()
		}
	})()
	if conn.SendJSON(wire.Hello, hello(req)) != nil {
		return result, errUnheard
	}
	stdout, stderr := cmp.Or(req.Stdout, io.Discard), cmp.Or(req.Stderr, io.Discard)
	giveBack := func() {}
	defer func() { giveBack() }()
	for first := true; ; first = false {
		frame, err := conn.Receive()
		if first && errors.Is(err, syscall.ECONNRESET) { // only a socket closed with data unread resets
			return result, errUnheard
		} else if err != nil {
			return result, err
		}
		giveBack() // the server says nothing while it has the terminal
		switch frame.Kind {
		case wire.Output:
			if _, err := stdout.Write(frame.Payload); err != nil {
				if conn.CloseWrite() == nil { // the command ends, and may first take back what it could not report
					_, _ = io.Copy(io.Discard, conn)
				}
				return result, &command.Exit{Code: 1, Message: err.Error()}
			}
		case wire.ErrorOutput:
			_, _ = stderr.Write(frame.Payload)
		case wire.WantInput:
			if len(frame.Payload) == 0 {
				go sendInput(conn, req.Stdin)
				continue
			}
			file, err := openInput(string(frame.Payload))
			if err != nil {
				return result, &command.Exit{Code: 1, Message: err.Error()}
			}
			defer file.Close()
			go sendInput(conn, file)
		case wire.WantReceipt:
			_ = conn.Send(wire.Receipt, nil) // the next Receive says what went wrong
		case wire.WantTerminal:
			lent.Store(true)
			restore, err := lendTerminal(conn)
			if err != nil {
				return result, &command.Exit{Code: 1, Message: err.Error()}
			}
			giveBack = restore
		case wire.Done:
			return result, json.Unmarshal(frame.Payload, &result)
		}
	}
}

func hello(req Request) wire.Request {
	if req.Env == nil {
		req.Env = os.Environ()
	}
	if req.Cwd == "" {
		req.Cwd, _ = os.Getwd() // a deleted directory stops only the commands that need one
	}
	hello := wire.Request{Version: wire.Version, Cwd: []byte(req.Cwd), Env: []byte(strings.Join(req.Env, "\x00"))}
	if file, ok := req.Stdout.(*os.File); ok {
		hello.ToTerminal = term.IsTerminal(int(file.Fd()))
	}
	for _, word := range req.Words {
		hello.Words = append(hello.Words, []byte(word))
	}
	return hello
}

func openInput(path string) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a directory, and a file is needed", path)
	}
	return os.Open(path)
}

func sendInput(conn *wire.Conn, stdin io.Reader) {
	if stdin != nil {
		if _, err := io.Copy(conn.Stream(wire.Input), stdin); err != nil {
			_ = conn.CloseWrite() // input that broke off must not pass for the whole
			return
		}
	}
	_ = conn.Send(wire.Input, nil)
}
