// Package keeper lets panes outlive the server. The keeper is a small process that is the parent of the
// panes and of the server. For each pane it holds some descriptors, a note that it never reads, and in
// the end an exit status. It reads no terminal, so no key and no output passes through it.
//
// keeper.go is that process, and link.go the server's side.
package keeper

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// This file is frozen: a keeper lives through any number of upgrades, and must serve every later server.
//
// The two share a stream socket, which is descriptor 3 of whichever the other has started. A message is
// a 32-bit length, with any descriptors, and then JSON. The server asks one thing at a time and gets one
// answer, which has the same op. That also keeps the socket from filling, when macOS would refuse descriptors.
const (
	opHello = "hello" // the answer has all Notes, and Text: how the last server ended, if it crashed
	opNotes = "notes" // keep Notes, each in the place of any with its name
	opNext  = "next"  // the answer is the entry whose key follows Key, or has no Key
	opStart = "start" // make an entry and start its process. The first two descriptors are its terminal and its fourth
	opHold  = "hold"  // make an entry for a process that runs already
	opDrop  = "drop"  // forget an entry
	opReady = "ready" // the server serves
	opStop  = "stop"  // no other server is to follow this one

	opExited = "exited" // not an answer: the process of the entry with Key has ended, with Status

	linkFD   = 3
	maxFiles = 16
)

type message struct {
	Op   string `json:"op"`
	Key  string `json:"key,omitempty"`
	Note []byte `json:"note,omitempty"`
	PID  int    `json:"pid,omitempty"`
	// Child says that the keeper is the process's parent, and so will learn its Status.
	Child  bool                `json:"child,omitempty"`
	Status *syscall.WaitStatus `json:"status,omitempty"`
	// These are bytes because they need not be UTF-8.
	Program []byte   `json:"program,omitempty"`
	Argv    [][]byte `json:"argv,omitempty"`
	Env     [][]byte `json:"env,omitempty"`
	Text    string   `json:"text,omitempty"`
	Error   string   `json:"error,omitempty"`
	// Notes belong to no process.
	Notes map[string][]byte `json:"notes,omitempty"`

	fds []int
}

func send(conn *net.UnixConn, m message) error {
	body, err := json.Marshal(m)
	if err != nil {
		return err
	}
	var rights []byte
	if len(m.fds) > 0 {
		rights = unix.UnixRights(m.fds...)
	}
	if _, _, err = conn.WriteMsgUnix(binary.BigEndian.AppendUint32(nil, uint32(len(body))), rights, nil); err == nil {
		_, err = conn.Write(body)
	}
	return err
}

func receive(conn *net.UnixConn) (m message, err error) {
	length, control := make([]byte, 4), make([]byte, unix.CmsgSpace(4*maxFiles))
	n, controlLen, _, _, err := conn.ReadMsgUnix(length, control)
	if err != nil {
		return m, err
	}
	if messages, _ := unix.ParseSocketControlMessage(control[:controlLen]); len(messages) > 0 {
		m.fds, err = unix.ParseUnixRights(&messages[0])
	}
	if err == nil {
		_, err = io.ReadFull(conn, length[n:])
	}
	if err == nil {
		body := make([]byte, binary.BigEndian.Uint32(length))
		if _, err = io.ReadFull(conn, body); err == nil {
			err = json.Unmarshal(body, &m)
		}
	}
	if err != nil {
		closeAll(m.fds)
	}
	return m, err
}

// pair returns this process's end of a new link, and the end for a child.
func pair() (*net.UnixConn, *os.File, error) {
	syscall.ForkLock.RLock()
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err == nil {
		unix.CloseOnExec(fds[0])
		unix.CloseOnExec(fds[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, err
	}
	conn, err := connOf(fds[0])
	if err != nil {
		return nil, nil, errors.Join(err, unix.Close(fds[1]))
	}
	return conn, os.NewFile(uintptr(fds[1]), "link"), nil
}

// connOf takes over a descriptor.
func connOf(fd int) (*net.UnixConn, error) {
	file := os.NewFile(uintptr(fd), "link")
	defer file.Close()
	conn, err := net.FileConn(file)
	if unixConn, ok := conn.(*net.UnixConn); ok {
		return unixConn, nil
	}
	return nil, errors.Join(errors.New("there is no link between the keeper and the server"), err)
}

func closeAll(fds []int) {
	for _, fd := range fds {
		unix.Close(fd)
	}
}

func convert[To, From string | []byte](list []From) []To {
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = To(item)
	}
	return converted
}
