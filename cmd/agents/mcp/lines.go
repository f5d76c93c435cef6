package mcp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"ragtime/term/rescue"
	"ragtime/term/watch"
)

// maxLine has room for the largest record with every character escaped once or twice.
const maxLine = 4 << 20

// lines is the protocol's stdio transport: one message, or one batch, a line. The SDK's own ends the session at a line
// that it cannot parse and waits for ever on half of one, and an agent would lose its tools. This one answers with an error and goes on.
type lines struct {
	in       *bufio.Reader
	incoming chan jsonrpc.Message
	closed   chan struct{}
	close    func()
	answered watch.Signal

	mu      sync.Mutex
	out     io.Writer
	pending map[jsonrpc.ID]*openCall
	calls   int
}

func newLines(in io.Reader, out io.Writer) *lines {
	l := &lines{
		in: bufio.NewReaderSize(in, 64<<10), out: out, pending: map[jsonrpc.ID]*openCall{},
		incoming: make(chan jsonrpc.Message), closed: make(chan struct{}), answered: watch.NewSignal(),
	}
	l.close = sync.OnceFunc(func() { close(l.closed) })
	return l
}

func (l *lines) Connect(context.Context) (sdk.Connection, error) {
	rescue.Go("reading requests", l.receive)
	return l, nil
}

func (*lines) SessionID() string { return "" }

func (l *lines) Close() error {
	l.close()
	return nil
}

func (l *lines) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-l.incoming:
		return message, nil
	case <-l.closed:
		return nil, io.EOF
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (l *lines) Write(_ context.Context, message jsonrpc.Message) error {
	data, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if response, ok := message.(*jsonrpc.Response); ok && l.pending[response.ID] != nil {
		defer l.answered.Raise()
		defer delete(l.pending, response.ID)
		return l.answer(l.pending[response.ID], data)
	}
	_, err = l.out.Write(append(data, '\n'))
	return err
}

// receive ends the session when the input has ended and every call has its answer.
func (l *lines) receive() {
	defer l.close()
	for more := true; more; {
		var messages []jsonrpc.Message
		messages, more = l.next()
		for _, message := range messages {
			select {
			case l.incoming <- message:
			case <-l.closed:
				return
			}
		}
	}
	for !l.idle() {
		select {
		case <-l.answered:
		case <-l.closed:
			return
		}
	}
}

func (l *lines) idle() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.pending) == 0
}

// next reads a line, and returns the messages in it that it has not refused.
func (l *lines) next() (messages []jsonrpc.Message, more bool) {
	var line []byte
	var top outline
	err := bufio.ErrBufferFull
	for errors.Is(err, bufio.ErrBufferFull) {
		var part []byte
		part, err = l.in.ReadSlice('\n')
		if top.add(part); len(line) <= maxLine {
			line = append(line, part...)
		}
	}
	more = err == nil
	if len(line) > maxLine {
		l.refuse(top.id(), jsonrpc.CodeInvalidRequest, fmt.Sprintf("the request is past the limit of %d MiB", maxLine>>20))
		return nil, more
	}
	if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))); len(line) == 0 {
		return nil, more
	}
	if !json.Valid(line) {
		l.refuse(top.id(), jsonrpc.CodeParseError, "the line is not one value of JSON")
		return nil, more
	}
	var requests []json.RawMessage
	to := &reply{batch: json.Unmarshal(line, &requests) == nil && len(requests) > 0}
	if !to.batch {
		requests = []json.RawMessage{line}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, request := range requests {
		if message := l.admit(request, to); message != nil {
			messages = append(messages, message)
		}
	}
	return messages, l.send(to) == nil && more
}

func (l *lines) refuse(id json.RawMessage, code int, why string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	fmt.Fprintf(l.out, "%s\n", refusal(id, code, why))
}

// outline is a line of JSON without what is nested in its members. It gives the id of
// a request that is broken or too long to keep, for which the client is waiting.
type outline struct {
	text            []byte
	depth           int
	quoted, escaped bool
}

func (o *outline) add(part []byte) {
	for _, c := range part {
		before := o.depth
		switch {
		case o.escaped:
			o.escaped = false
		case o.quoted:
			o.escaped, o.quoted = c == '\\', c != '"'
		case c == '"':
			o.quoted = true
		case c == '{' || c == '[':
			o.depth++
		case c == '}' || c == ']':
			o.depth--
		}
		if min(before, o.depth) <= 1 && len(o.text) < 4096 {
			o.text = append(o.text, c)
		}
	}
}

func (o *outline) id() json.RawMessage {
	members := json.NewDecoder(bytes.NewReader(o.text))
	for start, _ := members.Token(); start == json.Delim('{'); {
		var value json.RawMessage
		name, err := members.Token()
		if err != nil || members.Decode(&value) != nil {
			break
		}
		if name == "id" {
			return usableID(value)
		}
	}
	return json.RawMessage("null")
}
