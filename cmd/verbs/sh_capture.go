package verbs

import (
	"io"
	"strings"

	"ragtime/cmd/command"
	"ragtime/term"
)

type shCaptureArgs struct {
	paneName
	command.Query
	Scrollback bool `flag:"scrollback" help:"start at the oldest line kept"`
	ANSI       bool `flag:"ansi" help:"keep colours, styles and links"`
	Join       bool `flag:"join" help:"join the lines that wrapped"`
}

type shCaptured struct {
	Name  string   `json:"name"`
	Cols  int      `json:"cols"`
	Rows  int      `json:"rows"`
	Lines []string `json:"lines"`
}

func init() {
	declare(command.Spec{
		Name: "sh capture", Summary: "Print a pane's screen, a row a line", Repeats: true,
		Help: "For a session that has exited, this is its last screen.",
	}, shCapture)
}

func shCapture(call *command.Call, args shCaptureArgs) error {
	pane, err := call.App.Pane(args.Name)
	if err != nil {
		return err
	}
	text, captured := "", shCaptured{Name: pane.Name(), Lines: []string{}}
	pane.Read(func(e term.Emulator) {
		text = term.Capture(e, term.CaptureOptions{Scrollback: args.Scrollback, ANSI: args.ANSI, Join: args.Join})
		captured.Cols, captured.Rows = e.Size()
	})
	if !args.JSON {
		_, err := io.WriteString(call.Stdout, text)
		return err
	}
	for line := range strings.Lines(text) {
		captured.Lines = append(captured.Lines, strings.TrimSuffix(line, "\n"))
	}
	return call.PrintJSON(captured)
}
