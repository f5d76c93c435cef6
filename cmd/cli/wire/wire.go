// Package wire is the protocol between rt and its server: one command for each connection, in frames of
// a kind byte, a 32-bit length and a payload.
package wire

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// Version changes whenever an older server would misread a newer client.
const Version = 1

// Kind says what a frame carries. Hello, Stop and Done must keep their meaning in every version,
// so that any rt can be told that a server is older, and can stop it.
type Kind byte

// From the client.
const (
	Hello    Kind = 'H' // a Request
	Stop     Kind = 'S' // in place of Hello
	Input    Kind = 'i' // standard input; empty at its end
	Terminal Kind = 't' // with the descriptor of the client's terminal
	Resized  Kind = 'r'
	Receipt  Kind = 'a' // all output so far has been written
)

// From the server.
const (
	// Heard comes before a command does anything, so one that got no frame can be sent again. Its payload is
	// the words to send to the next server if this one is lost, or nothing. A later Heard replaces them.
	Heard        Kind = 'h'
	Output       Kind = 'o'
	ErrorOutput  Kind = 'e'
	WantInput    Kind = 'I' // of the file with that path, or else standard input
	WantTerminal Kind = 'T'
	WantReceipt  Kind = 'A'
	Working      Kind = 'w' // sent once, when a hook has taken a while
	Done         Kind = 'D' // a Result
)

const (
	// HookInputLimit is the most that an agent's hook may send.
	HookInputLimit = 32 << 20
	// AnswerEnd follows the answer to a hook, and goes back as the receipt once that has been printed.
	AnswerEnd = 0
)

const (
	headerSize = 5
	maxPayload = 8 << 20
	chunkSize  = 64 << 10
)

// Request asks for a command. Its strings travel as bytes because they need not be UTF-8.
type Request struct {
	Version int      `json:"version"`
	Words   [][]byte `json:"words"`
	Cwd     []byte   `json:"cwd"`
	Env     []byte   `json:"env"` // entries joined by NUL
	// ID is the same each time that a command is sent again. A request without one gets no Heard.
	ID string `json:"id,omitempty"`
	// ToTerminal says that the output goes to a terminal.
	ToTerminal bool `json:"to_terminal,omitempty"`
}

// Words is a command line as it travels.
func Words(line []string) (words [][]byte) {
	for _, word := range line {
		words = append(words, []byte(word))
	}
	return words
}

// Strings undoes Words.
func Strings(words [][]byte) (line []string) {
	for _, word := range words {
		line = append(line, string(word))
	}
	return line
}

// Result ends a command.
type Result struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

// Frame is one received message.
type Frame struct {
	Kind    Kind
	Payload []byte   // good until the next Receive
	File    *os.File // only in a Terminal frame; non-blocking
}

// Conn is one end of a connection. Any goroutine may send; one receives.
type Conn struct {
	*net.UnixConn
	sending sync.Mutex
	payload []byte // of the last frame received
}

// Send writes one frame.
func (c *Conn) Send(kind Kind, payload []byte) error {
	c.sending.Lock()
	defer c.sending.Unlock()
	_, err := (&net.Buffers{header(kind, len(payload)), payload}).WriteTo(c.UnixConn)
	return err
}

// SendJSON writes a Request or a Result.
func (c *Conn) SendJSON(kind Kind, value any) error {
	payload, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return c.Send(kind, payload)
}

// SendTerminal hands a descriptor to the server.
func (c *Conn) SendTerminal(fd int) error {
	c.sending.Lock()
	defer c.sending.Unlock()
	_, _, err := c.WriteMsgUnix(header(Terminal, 0), syscall.UnixRights(fd), nil)
	return err
}

func header(kind Kind, size int) []byte {
	return binary.BigEndian.AppendUint32([]byte{byte(kind)}, uint32(size))
}

// Receive reads one frame.
func (c *Conn) Receive() (Frame, error) {
	header, control := make([]byte, headerSize), make([]byte, syscall.CmsgSpace(4))
	n, controlLen, _, _, err := c.ReadMsgUnix(header, control)
	if err != nil {
		return Frame{}, err
	}
	f := Frame{File: receivedFile(control[:controlLen])}
	if _, err = io.ReadFull(c, header[n:]); err == nil {
		f.Kind = Kind(header[0])
		f.Payload, err = c.readPayload(binary.BigEndian.Uint32(header[1:]))
	}
	if f.File != nil && (err != nil || f.Kind != Terminal) {
		f.File.Close()
		f.File = nil
	}
	return f, err
}

func (c *Conn) readPayload(size uint32) ([]byte, error) {
	if size > maxPayload {
		return nil, fmt.Errorf("a message of %d bytes is past the limit of %d", size, maxPayload)
	}
	c.payload = slices.Grow(c.payload[:0], int(size))[:size]
	_, err := io.ReadFull(c, c.payload)
	return c.payload, err
}

func receivedFile(control []byte) *os.File {
	messages, err := syscall.ParseSocketControlMessage(control)
	if err != nil || len(messages) == 0 {
		return nil
	}
	fds, err := syscall.ParseUnixRights(&messages[0])
	if err != nil || len(fds) == 0 {
		return nil
	}
	_ = syscall.SetNonblock(fds[0], true) // before NewFile, which then hands it to the poller
	return os.NewFile(uintptr(fds[0]), "terminal")
}

// Stream returns a writer that sends what it is given as frames of one kind.
func (c *Conn) Stream(kind Kind) io.Writer { return stream{c, kind} }

type stream struct {
	conn *Conn
	kind Kind
}

func (s stream) Write(p []byte) (int, error) {
	for sent := 0; sent < len(p); sent += chunkSize {
		if err := s.conn.Send(s.kind, p[sent:min(sent+chunkSize, len(p))]); err != nil {
			return sent, err
		}
	}
	return len(p), nil
}

// HungUp reports whether the other end has closed the connection, even with frames still unread.
func (c *Conn) HungUp() bool {
	raw, err := c.SyscallConn()
	if err != nil {
		return true
	}
	poll := []unix.PollFd{{Events: unix.POLLIN}}
	err = raw.Control(func(fd uintptr) {
		poll[0].Fd = int32(fd)
		_, _ = unix.Poll(poll, 0) // a failure leaves no event, and so counts as still there
	})
	return err != nil || poll[0].Revents&unix.POLLHUP != 0
}

// Peer is the process at the other end. It fails for a process of another user.
func (c *Conn) Peer() (pid int, err error) {
	raw, err := c.SyscallConn()
	if err != nil {
		return 0, err
	}
	var uid int
	var lookup error
	if err := errors.Join(raw.Control(func(fd uintptr) { pid, uid, lookup = peerOf(int(fd)) }), lookup); err != nil {
		return 0, err
	}
	if uid != os.Getuid() {
		return 0, fmt.Errorf("the server and this command run as different users (%d and %d)", os.Getuid(), uid)
	}
	return pid, nil
}
