package verbs

import (
	"bytes"
	"context"
	"io"
	"strconv"
	"sync/atomic"
	"time"

	"ragtime/cmd/client"
	"ragtime/cmd/command"
)

const (
	hookInputLimit = 32 << 20
	// hookPatience is the longest that an agent waits for a slow server. Rules get 2 s.
	hookPatience = 3 * time.Second
)

type hookArgs struct {
	Agent string `flag:"agent" value:"CLI" help:"the CLI that calls, such as claude"`
	Event string `flag:"event" value:"EVENT" help:"the event, if the input does not name it"`
	Wait  bool   `flag:"wait" help:"wait for mail, then print it as an error and exit 2, which wakes Claude Code"`
}

func init() {
	declare(command.Spec{
		Name: "hook", Summary: "Pass an agent's event, from standard input, to the rules", Where: command.Local, Hidden: true,
		Help: "It prints the answer in the CLI's own format. With no server, a slow one or bad input,\nit says nothing and exits 0.",
	}, hook)
}

func hook(call *command.Call, args hookArgs) error {
	if args.Wait {
		if relayHook(call, args, readHookInput(call.Stdin), &hookAnswer{to: call.Stderr}) {
			return &command.Exit{Code: 2}
		}
		return nil
	}
	answer, done := &hookAnswer{to: call.Stdout}, make(chan struct{})
	go func() {
		defer close(done)
		relayHook(call, args, readHookInput(call.Stdin), answer)
	}()
	select {
	case <-done:
	case <-time.After(hookPatience):
		if answer.taken.Swap(true) { // it has been printed, and its receipt is on the way
			select {
			case <-done:
			case <-time.After(time.Second):
			}
		}
	}
	return nil
}

// readHookInput keeps one byte past the limit, and drains the rest so that the CLI's write does not fail.
func readHookInput(stdin io.Reader) []byte {
	input, _ := io.ReadAll(io.LimitReader(stdin, hookInputLimit+1)) // the server logs input that is cut short
	if len(input) > hookInputLimit {
		_, _ = io.Copy(io.Discard, stdin)
	}
	return input
}

// relayHook reports whether an answer was printed. It has nobody to tell of a
// failure: the server logs those that it sees.
func relayHook(call *command.Call, args hookArgs, input []byte, answer *hookAnswer) bool {
	words := []string{"hook-event", "--agent=" + args.Agent, "--event=" + args.Event, "--size=" + strconv.Itoa(len(input))}
	if args.Wait {
		words = append(words, "--wait")
	}
	answer.printed = make(chan struct{})
	var stdin io.Reader = answer
	if len(input) <= hookInlineLimit {
		words = append(words, "--", string(input))
	} else {
		stdin = io.MultiReader(bytes.NewReader(input), answer)
	}
	_ = client.Run(context.Background(), agentsHome(call), client.Request{Words: words, Stdin: stdin, Stdout: answer, Env: []string{}, Cwd: "/"})
	select {
	case <-answer.printed:
		return true
	default:
		return false
	}
}

// hookAnswer prints the server's answer whole or not at all. Reading it waits
// for that and yields a byte, which is the server's receipt.
type hookAnswer struct {
	to      io.Writer
	text    []byte
	taken   atomic.Bool // by the printing, or by giving up
	printed chan struct{}
}

func (a *hookAnswer) Write(p []byte) (int, error) {
	a.text = append(a.text, p...)
	if text, whole := bytes.CutSuffix(a.text, []byte{hookAnswerEnd}); whole && !a.taken.Swap(true) {
		if _, err := a.to.Write(text); err != nil {
			return 0, err
		}
		close(a.printed)
	}
	return len(p), nil
}

func (a *hookAnswer) Read(p []byte) (int, error) {
	<-a.printed
	return copy(p, []byte{hookAnswerEnd}), io.EOF
}
