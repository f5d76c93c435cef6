package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"ragtime/cmd/cli/wire"
	"ragtime/cmd/home"
)

const (
	// HookPatience is the longest that an agent waits for a server that gives no sign of life.
	HookPatience = 3 * time.Second
	// BusyPatience is the wait for one that is at work on the event, or whose rules decide on tool calls.
	// It is within the time that the CLIs allow a hook.
	BusyPatience = 25 * time.Second
)

// HookHome is the home of the caller's pane, even if a start-up file has set RAGTIME_HOME in it.
func HookHome(outsidePanes home.Home) home.Home {
	if socket := os.Getenv("RAGTIME_SOCKET"); socket != "" && os.Getenv("RAGTIME_SHELL_ID") != "" {
		return home.Home(filepath.Dir(socket))
	}
	return outsidePanes
}

// ReadHookInput gives nothing if the input does not end in time. Of one that is too long it keeps
// a byte past the limit, and drains the rest while there is time, so that the CLI's write does not fail.
func ReadHookInput(stdin io.Reader, patience time.Duration) []byte {
	read, drained := make(chan []byte, 1), make(chan struct{})
	go func() {
		defer close(drained)
		input, _ := io.ReadAll(io.LimitReader(stdin, wire.HookInputLimit+1)) // the server logs input that is cut short
		read <- input
		if len(input) > wire.HookInputLimit {
			_, _ = io.Copy(io.Discard, stdin)
		}
	}()
	select {
	case <-drained:
	case <-time.After(patience):
	}
	select {
	case input := <-read:
		return input
	default:
		return nil
	}
}

// Hook is one event of an agent's, for the server's hook-event command.
type Hook struct {
	Home         home.Home
	Agent, Event string
	Wait         bool          // for mail
	Patience     time.Duration // no limit if zero
	WaitsIfBusy  bool          // longer, for a server that says it is at work
}

// Outcome is what came of a hook's event.
type Outcome int

// The outcomes.
const (
	Unheard Outcome = iota // by the rules, for all that is known
	NothingToSay
	Printed
)

// Relay prints the server's answer whole or not at all. It
// has nobody to tell of a failure: the server logs those that it sees.
//
// While a server is on its way the event waits for it, and one that a lost server did not answer is sent
// again: an event that the rules hear twice does less harm than a denial that the agent never hears.
func (h Hook) Relay(event []byte, to io.Writer) Outcome {
	server, limit := HookHome(h.Home), h.Patience
	if h.WaitsIfBusy {
		limit = BusyPatience
	}
	giveUp, id := time.Now().Add(limit), newID()
	hopeful := func() bool { return server.ServerIsDue() && time.Now().Before(giveUp) }
	if limit == 0 {
		hopeful = func() bool { return isKept(server) }
	}
	for range maxTries {
		conn, err := dialWhile(context.Background(), server, hopeful)
		if err != nil {
			return Unheard
		}
		outcome, err := h.converse(conn, event, id, giveUp, to)
		if conn.Close(); outcome == Printed || err == nil || errors.Is(err, os.ErrDeadlineExceeded) || !hopeful() {
			return outcome
		}
	}
	return Unheard
}

// converse fails only if the connection does.
func (h Hook) converse(conn *wire.Conn, event []byte, id string, giveUp time.Time, to io.Writer) (outcome Outcome, err error) {
	if h.Patience > 0 {
		err = conn.SetDeadline(time.Now().Add(min(h.Patience, time.Until(giveUp))))
	}
	if err := cmp.Or(err, h.send(conn, event, id)); err != nil {
		return Unheard, err
	}
	var output []byte
	for {
		frame, err := conn.Receive()
		if err != nil {
			return outcome, err
		}
		if frame.Kind == wire.Done {
			if result := new(wire.Result); json.Unmarshal(frame.Payload, result) == nil && result.Code == 0 {
				outcome = max(outcome, NothingToSay)
			}
			return outcome, nil
		}
		if frame.Kind == wire.Working && h.WaitsIfBusy && outcome != Printed {
			_ = conn.SetDeadline(giveUp)
		}
		if frame.Kind == wire.Output {
			output = append(output, frame.Payload...)
		}
		if answer, whole := bytes.CutSuffix(output, []byte{wire.AnswerEnd}); whole && outcome != Printed {
			if _, err := to.Write(answer); err != nil {
				return Unheard, nil
			}
			// What has been printed must get its receipt, however late it is.
			outcome, _ = Printed, conn.SetDeadline(time.Now().Add(time.Second))
			_ = conn.Send(wire.Input, []byte{wire.AnswerEnd})
		}
	}
}

// send gives the event's size in place of an end of input, since the receipt is still to follow.
func (h Hook) send(conn *wire.Conn, event []byte, id string) error {
	err := conn.SendJSON(wire.Hello, hello(Request{Words: []string{
		"hook-event", "--agent=" + h.Agent, "--event=" + h.Event, "--wait=" + strconv.FormatBool(h.Wait), "--size=" + strconv.Itoa(len(event)),
	}}, id))
	if err == nil && len(event) <= wire.HookInputLimit {
		_, err = conn.Stream(wire.Input).Write(event)
	}
	return err
}
