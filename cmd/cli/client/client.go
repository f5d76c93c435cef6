// Package client runs commands on a home's server, and starts and stops that server.
package client

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"slices"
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
	Waits          bool          // for something that may take any time, and so for a server too, for as long as the panes live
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
	c := &call{Request: req, id: newID(), again: req.Words}
	defer c.terminal.giveBack()
	// Only a command that itself brings every server down uses these tries up.
	for tries := 0; ; tries++ {
		began := time.Now()
		err := c.attempt(ctx, h)
		if !errors.Is(err, errLost) || c.again == nil || c.terminal.leaving.Load() {
			return err
		}
		if time.Since(began) > time.Second {
			tries = 0
		} else if tries == maxTries {
			return err
		}
		c.Waits = c.Waits || c.terminal.restore == nil && !slices.Equal(c.again, req.Words) // what is resumed is a wait
		c.Words, c.Start = c.again, c.Start && !c.heard                                     // a server that was stopped stays so
	}
}

const maxTries = 500

var errLost = errors.New("lost the server")

// call is a request on its way through one server or more.
type call struct {
	Request
	id    string
	heard bool
	// again is what to send if the server is lost now. It is nil if that might do something twice.
	again    []string
	terminal terminal
}

func newID() string { return fmt.Sprintf("%016x", rand.Uint64()) }

func (c *call) attempt(ctx context.Context, h home.Home) error {
	conn, err := c.reach(ctx, h)
	if err != nil {
		return err
	}
	defer conn.Close()
	result, err := c.converse(ctx, conn)
	var exit *command.Exit
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.As(err, &exit):
		return err
	case err != nil:
		return fmt.Errorf("%w (%w), so the command may or may not have been carried out; see %s", errLost, err, h.ServerLog())
	case result.Code != 0:
		return &command.Exit{Code: result.Code, Message: result.Message}
	}
	return nil
}

func (c *call) reach(ctx context.Context, h home.Home) (*wire.Conn, error) {
	conn, err := dial(ctx, h)
	if errors.Is(err, ErrNoServer) && c.Start {
		conn, err = start(ctx, h)
	}
	if err != nil && ctx.Err() == nil && c.Waits && isKept(h) {
		fmt.Fprintf(cmp.Or(c.Stderr, io.Discard), "rt: waiting for a server: %v\n", err)
		return dialWhile(ctx, h, func() bool { return isKept(h) })
	}
	return conn, err
}

func isKept(h home.Home) bool {
	_, kept := h.Keeper()
	return kept
}

// dial connects to the server, and waits for one that is on its way. One whose backlog is full looks the same.
func dial(ctx context.Context, h home.Home) (*wire.Conn, error) {
	giveUp := time.Now().Add(patience)
	conn, err := dialWhile(ctx, h, func() bool { return h.ServerIsDue() && time.Now().Before(giveUp) })
	if errors.Is(err, ErrNoServer) && time.Now().After(giveUp) {
		return nil, fmt.Errorf("the server has been starting for %s; see %s", patience, h.ServerLog())
	}
	if errors.Is(err, ErrNoServer) && isKept(h) {
		return nil, fmt.Errorf("%w in %s, but the keeper holds its panes; `rt restart` starts one, or says why it cannot", ErrNoServer, h)
	}
	return conn, err
}

func dialWhile(ctx context.Context, h home.Home, hopeful func() bool) (*wire.Conn, error) {
	for began := time.Now(); ; {
		conn, err := connect(h)
		if !errors.Is(err, ErrNoServer) || !hopeful() {
			return conn, err
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(min(5*time.Millisecond+time.Since(began)/8, time.Second)):
		}
	}
}

func connect(h home.Home) (*wire.Conn, error) {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Net: "unix", Name: h.Socket()})
	for _, absent := range []error{syscall.ENOENT, syscall.ECONNREFUSED, syscall.EAGAIN, syscall.ENOTDIR, syscall.EINVAL} {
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

func (c *call) converse(ctx context.Context, conn *wire.Conn) (result wire.Result, err error) {
	var lent atomic.Bool
	defer context.AfterFunc(ctx, func() {
		// The server stops painting before it answers. Without that wait, a last frame could land on the shell's screen.
		if !lent.Load() || errors.Join(conn.CloseWrite(), conn.SetReadDeadline(time.Now().Add(grace))) != nil {
			conn.Close()
		}
	})()
	if err := conn.SendJSON(wire.Hello, hello(c.Request, c.id)); err != nil {
		return result, err
	}
	stdout, stderr := cmp.Or(c.Stdout, io.Discard), cmp.Or(c.Stderr, io.Discard)
	var held []byte // the output of a command that may be sent again
	flush := func() error {
		if len(held) == 0 {
			return nil
		}
		_, err := stdout.Write(held)
		if held = held[:0]; err == nil {
			return nil
		}
		if conn.CloseWrite() == nil { // the command ends, and may first take back what it could not report
			_, _ = io.Copy(io.Discard, conn)
		}
		return &command.Exit{Code: 1, Message: err.Error()}
	}
	for first, printed := true, false; ; first = false {
		frame, err := conn.Receive()
		if err != nil && printed {
			return result, nil
		} else if err != nil {
			return result, err
		}
		if frame.Kind == wire.Heard || first {
			c.heard, c.again = true, resumption(frame)
			if err := flush(); err != nil { // it would go on from after that
				return result, err
			}
		}
		if frame.Kind != wire.Heard {
			c.terminal.giveBack() // the server says nothing else while it has the terminal
		}
		switch frame.Kind {
		case wire.Output:
			if held = append(held, frame.Payload...); c.again != nil {
				continue
			}
			if err := flush(); err != nil {
				return result, err
			}
		case wire.ErrorOutput:
			_, _ = stderr.Write(frame.Payload)
		case wire.WantInput:
			c.again = nil // it can be read only once
			if len(frame.Payload) == 0 {
				go sendInput(conn, c.Stdin)
				continue
			}
			file, err := openInput(string(frame.Payload))
			if err != nil {
				return result, &command.Exit{Code: 1, Message: err.Error()}
			}
			defer file.Close()
			go sendInput(conn, file)
		case wire.WantReceipt:
			if err := flush(); err != nil {
				return result, err
			}
			// The caller acts on what is printed, so for it a command that repeats is now over.
			printed = c.again != nil
			_ = conn.Send(wire.Receipt, nil) // the next Receive says what went wrong
		case wire.WantTerminal:
			lent.Store(true)
			if err := c.terminal.lend(conn); err != nil {
				return result, err
			}
		case wire.Done:
			c.again = nil
			err := cmp.Or(flush(), json.Unmarshal(frame.Payload, &result))
			return result, err
		}
	}
}

func resumption(frame wire.Frame) []string {
	var words [][]byte
	if frame.Kind != wire.Heard || json.Unmarshal(frame.Payload, &words) != nil {
		return nil
	}
	return wire.Strings(words)
}

func hello(req Request, id string) wire.Request {
	if req.Env == nil {
		req.Env = os.Environ()
	}
	if req.Cwd == "" {
		req.Cwd, _ = os.Getwd() // a deleted directory stops only the commands that need one
	}
	hello := wire.Request{Version: wire.Version, ID: id, Words: wire.Words(req.Words), Cwd: []byte(req.Cwd), Env: []byte(strings.Join(req.Env, "\x00"))}
	if file, ok := req.Stdout.(*os.File); ok {
		hello.ToTerminal = term.IsTerminal(int(file.Fd()))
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
