package server

import (
	"context"
	"io"
	"os"
	"sync"

	"ragtime/cmd/cli/wire"
	"ragtime/term/rescue"
	"ragtime/term/watch"
)

// remote is the calling rt while its command runs: its standard input and its terminal, each sent on request.
type remote struct {
	conn     *wire.Conn
	server   context.Context // ends when the server stops
	ctx      context.Context
	cancel   context.CancelFunc
	gone     chan struct{} // closed when nothing more can come from the caller
	stdin    *io.PipeReader
	askInput sync.Once
	terminal chan *os.File
	resized  watch.Signal
	receipt  watch.Signal
}

// newRemote returns a context that ends when the caller hangs up.
func newRemote(ctx, server context.Context, conn *wire.Conn) (context.Context, *remote) {
	r := &remote{conn: conn, server: server, gone: make(chan struct{}), terminal: make(chan *os.File), resized: watch.NewSignal(), receipt: watch.NewSignal()}
	r.ctx, r.cancel = context.WithCancel(ctx)
	var feed *io.PipeWriter
	r.stdin, feed = io.Pipe()
	rescue.Go("a connection", func() { r.receive(feed) })
	return r.ctx, r
}

func (r *remote) receive(feed *io.PipeWriter) {
	defer close(r.gone)
	defer r.cancel()
	defer feed.CloseWithError(io.ErrUnexpectedEOF)
	for {
		frame, err := r.conn.Receive()
		switch {
		case err != nil:
			return
		case frame.Kind == wire.Input && len(frame.Payload) == 0:
			feed.Close()
		case frame.Kind == wire.Input:
			_, _ = feed.Write(frame.Payload)
		case frame.Kind == wire.Resized:
			r.resized.Raise()
		case frame.Kind == wire.Receipt:
			r.receipt.Raise()
		case frame.File != nil:
			select {
			case r.terminal <- frame.File:
			case <-r.ctx.Done():
				frame.File.Close()
			}
		}
	}
}

// Read reads the caller's standard input, which is left alone unless a command wants it.
func (r *remote) Read(p []byte) (int, error) { return r.open("").Read(p) }

// open has the caller send a file in place of its standard input.
func (r *remote) open(path string) io.Reader {
	r.askInput.Do(func() { _ = r.conn.Send(wire.WantInput, []byte(path)) })
	return r.stdin
}

// printed waits until the caller has written all the output so far.
func (r *remote) printed() error {
	if err := r.conn.Send(wire.WantReceipt, nil); err != nil {
		return err
	}
	select {
	case <-r.receipt:
		return nil
	case <-r.gone: // and not the command's end: a caller that has printed acts on it
		if len(r.receipt) > 0 {
			return nil
		}
		return context.Canceled
	}
}

func (r *remote) borrowTerminal() (*os.File, error) {
	if err := r.conn.Send(wire.WantTerminal, nil); err != nil {
		return nil, err
	}
	select {
	case terminal := <-r.terminal:
		return terminal, nil
	case <-r.ctx.Done():
		return nil, r.ctx.Err()
	}
}

func (r *remote) close() {
	r.cancel()
	r.stdin.Close()
}
