// Package hook is the client half of rt hook and rt statusline.
//
// An agent runs it on every tool call, and the rest of rt takes longer to
// initialise than the call takes. So the usual call is served from init, which
// Go runs before that of any package that needs fmt or reflect. Import neither
// here, even indirectly.
package hook

import (
	"io"
	"os"
	"time"
)

const (
	// InputLimit is the most that a hook may send.
	InputLimit = 32 << 20
	// Patience is the longest that an agent waits for a slow server. Rules get 2 s.
	Patience = 3 * time.Second
)

func init() { //nolint:gochecknoinits // see the package's comment
	if args := os.Args; len(args) == 4 && args[1] == "hook" && args[2] == "--agent" {
		Run(Call{Socket: Socket(usualSocket()), Agent: args[3]}, os.Stdin, os.Stdout)
		os.Exit(0)
	}
}

// usualSocket is home.Find for a command with no --home.
func usualSocket() string {
	const name = "/ragtime.sock"
	if home := os.Getenv("RAGTIME_HOME"); home != "" {
		return home + name
	}
	if socket := os.Getenv("RAGTIME_SOCKET"); socket != "" {
		return socket
	}
	return os.Getenv("HOME") + "/.ragtime" + name
}

// Socket is that of the caller's pane, even if a start-up file has set RAGTIME_HOME in it.
func Socket(outsidePanes string) string {
	if socket := os.Getenv("RAGTIME_SOCKET"); socket != "" && os.Getenv("RAGTIME_SHELL_ID") != "" {
		return socket
	}
	return outsidePanes
}

// Run passes an event to the server and prints the answer.
func Run(call Call, stdin io.Reader, stdout io.Writer) {
	event := ReadInput(stdin)
	call.Deadline = time.Now().Add(Patience)
	call.Relay(event, stdout)
}

// ReadInput gives nothing if the input does not end in time. Of one that is too
// long it keeps a byte past the limit, and drains the rest while there is time,
// so that the CLI's write does not fail.
func ReadInput(stdin io.Reader) []byte {
	read, drained := make(chan []byte, 1), make(chan struct{})
	go func() {
		defer close(drained)
		input, _ := io.ReadAll(io.LimitReader(stdin, InputLimit+1)) // the server logs input that is cut short
		read <- input
		if len(input) > InputLimit {
			_, _ = io.Copy(io.Discard, stdin)
		}
	}()
	select {
	case <-drained:
	case <-time.After(Patience):
	}
	select {
	case input := <-read:
		return input
	default:
		return nil
	}
}
