package verbs

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"ragtime/cmd/command"
	"ragtime/cmd/work"
)

type newArgs struct {
	Name       string   `flag:"name" value:"NAME" help:"the name of the session, its worktree and its branch; by default from the prompt"`
	Run        string   `flag:"run" value:"CMD" help:"the agent's command line; by default the setting default_agent, or a CLI that is installed"`
	From       string   `flag:"from" value:"REF" help:"start from this branch or commit; the agent's own changes still land on the usual branch"`
	NoWorktree bool     `flag:"no-worktree" help:"work right here, with no worktree or branch"`
	Attach     bool     `flag:"attach" help:"show the agent"`
	Prompt     []string `arg:"PROMPT" optional:"true"`
}

func init() {
	declare(command.Spec{
		Name: "new", Summary: "Start an agent on a prompt in a fresh worktree, and print its name", Starts: true,
		Help: "The worktree starts from your HEAD, or from the remote's branch if the team file has `via: push` or `via: pr`.\n" +
			"It gets the team file's setup. A PROMPT of - is read from the input. Then see `rt diff`, `rt land` and `rt discard`.",
	}, newSolo)
}

func newSolo(call *command.Call, args newArgs) error {
	solo := work.Solo{Prompt: strings.Join(args.Prompt, " "), Name: args.Name, Run: cmp.Or(args.Run, defaultAgent(call)), Worktree: !args.NoWorktree, From: args.From}
	switch {
	case len(args.Prompt) == 0:
		return command.Usagef(`give a prompt, as in: rt new "Fix the failing test". For a plain pane, use "rt sh new"`)
	case args.From != "" && args.NoWorktree:
		return command.Usagef("--from says where a worktree starts, so it cannot go with --no-worktree")
	case call.Client != nil:
		return newInClient(call, solo)
	case solo.Prompt == "-":
		text, err := io.ReadAll(io.LimitReader(call.Stdin, 1<<20)) // past the longest prompt
		if solo.Prompt = string(text); err != nil {
			return err
		}
	}
	pane, err := call.App.Work.New(call.Context, call.By(), solo)
	if err != nil {
		return err
	}
	if args.Attach {
		return showPane(call, pane)
	}
	call.Printf("%s\n", pane.Name())
	if info := pane.Info(); solo.Prompt != "" && call.App.Agents.Harnesses().ByCommand(info.Command) == nil {
		fmt.Fprintf(call.Stderr, "The prompt waits in messages/%s/inbox/ until an agent CLI starts in the pane.\n", pane.Name())
	}
	return nil
}

// newInClient puts the agent beside the focused pane. If it cannot start, the form comes back with what was typed.
func newInClient(call *command.Call, solo work.Solo) error {
	if focused := call.Client.Viewer().Focused(); focused != nil {
		solo.Place = placeAgent(focused)
	}
	began := time.Now()
	pane, err := call.App.Work.New(call.Context, call.By(), solo)
	switch {
	case pane == nil:
		_ = openNewAgent(call, solo) // the first error is the one to show
	case time.Since(began) < 3*time.Second:
		return cmp.Or(err, showPane(call, pane))
	default: // the user has gone on typing elsewhere
		call.Client.Flash(pane.Name() + " has started")
	}
	return err
}

func openNewAgent(call *command.Call, solo work.Solo) error {
	filled, _ := json.Marshal(solo) // strings cannot fail
	return call.Client.Open("new-agent", string(filled))
}
