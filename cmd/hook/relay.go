package hook

import (
	"encoding/base64"
	"io"
	"os"
	"slices"
	"strconv"
	"syscall"
	"time"
)

// AnswerEnd follows the server's answer, and goes back as the receipt once that has been printed.
const AnswerEnd = 0

// This is as much of package wire as a hook needs; a test holds the two together.
const (
	wireVersion                = 1
	hello, input, output, done = 'H', 'i', 'o', 'D'
	headerSize, chunkSize      = 5, 1 << 20
)

// Call is one event for the server's hook-event command.
type Call struct {
	Socket       string
	Agent, Event string
	Wait         bool
	Deadline     time.Time // none if zero
}

// Relay prints the server's answer whole or not at all, and reports which. It
// has nobody to tell of a failure: the server logs those that it sees.
func (c Call) Relay(event []byte, to io.Writer) (printed bool) {
	conn := dial(c.Socket)
	if conn == nil {
		return false
	}
	defer conn.Close()
	if conn.SetDeadline(c.Deadline) != nil {
		return false
	}
	if _, err := conn.Write(c.request(event)); err != nil {
		return false
	}
	var answer []byte
	for {
		kind, payload, err := receive(conn)
		if err != nil || kind == done {
			return printed
		}
		if kind != output {
			continue
		}
		if answer = append(answer, payload...); len(answer) > 0 && answer[len(answer)-1] == AnswerEnd {
			if _, err := to.Write(answer[:len(answer)-1]); err != nil {
				return false
			}
			// What has been printed must get its receipt, however late it is.
			printed, _ = true, conn.SetDeadline(time.Now().Add(time.Second))
			_, _ = conn.Write(appendFrame(nil, input, []byte{AnswerEnd}))
		}
	}
}

// dial gives nil unless the socket is the user's own and a server listens on it.
func dial(path string) *os.File {
	var stat syscall.Stat_t
	if syscall.Stat(path, &stat) != nil || int(stat.Uid) != os.Getuid() {
		return nil
	}
	syscall.ForkLock.RLock()
	fd, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	syscall.CloseOnExec(fd)
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil
	}
	if syscall.SetNonblock(fd, true) != nil || syscall.Connect(fd, &syscall.SockaddrUnix{Name: path}) != nil {
		_ = syscall.Close(fd)
		return nil
	}
	return os.NewFile(uintptr(fd), path)
}

// request has the event follow unasked, which saves a round trip.
func (c Call) request(event []byte) []byte {
	text := `{"version":` + strconv.Itoa(wireVersion) + `,"words":[`
	for _, word := range []string{
		"hook-event", "--agent=" + c.Agent, "--event=" + c.Event, "--wait=" + strconv.FormatBool(c.Wait), "--size=" + strconv.Itoa(len(event)),
	} {
		text += `"` + base64.StdEncoding.EncodeToString([]byte(word)) + `",`
	}
	frames := appendFrame(nil, hello, []byte(text[:len(text)-1]+"]}"))
	if len(event) <= InputLimit {
		for chunk := range slices.Chunk(event, chunkSize) {
			frames = appendFrame(frames, input, chunk)
		}
	}
	return frames
}

func appendFrame(frames []byte, kind byte, payload []byte) []byte {
	n := len(payload)
	return append(append(frames, kind, byte(n>>24), byte(n>>16), byte(n>>8), byte(n)), payload...)
}

func receive(conn io.Reader) (kind byte, payload []byte, err error) {
	var header [headerSize]byte
	if _, err := io.ReadFull(conn, header[:]); err != nil {
		return 0, nil, err
	}
	size := int64(header[1])<<24 | int64(header[2])<<16 | int64(header[3])<<8 | int64(header[4])
	payload = make([]byte, min(size, chunkSize))
	_, err = io.ReadFull(conn, payload)
	return header[0], payload, err
}
