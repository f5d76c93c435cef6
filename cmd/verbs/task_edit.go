package verbs

import (
	"bytes"
	"maps"
	"strings"

	"ragtime/cmd/cli/client"
	"ragtime/cmd/command"
	"ragtime/score"
	"ragtime/score/store"
)

type taskEditArgs struct {
	ID       string   `arg:"ID" complete:"task"`
	Title    optional `flag:"title" value:"TEXT" help:"set the title"`
	Body     optional `flag:"body" value:"TEXT" help:"set the body"`
	Priority string   `flag:"priority" choices:"critical,high,normal,low" help:"set the priority"`
	Needs    []string `flag:"needs" value:"A,B" complete:"task" help:"set the ids of the tasks that must be done first"`
}

// optional is a flag that may be given as "".
type optional struct {
	value string
	given bool
}

func (t *optional) Set(value string) error { *t = optional{value, true}; return nil }
func (t *optional) String() string         { return t.value }
func (*optional) Type() string             { return "string" }

func init() {
	declare(command.Spec{
		Name: "task edit", Summary: "Change a task, in $EDITOR or with flags", Where: command.Local,
		Help: "In the editor, the first heading is the title, the rest is the body, and the other fields are front matter.\n" +
			"An agent that is at work on the task is told.",
	}, taskEdit)
}

func taskEdit(call *command.Call, args taskEditArgs) error {
	if args.Title.given && strings.TrimSpace(args.Title.value) == "" {
		return command.Usagef("--title is empty, and a task needs one")
	}
	ask := func(stdin []byte, words ...string) ([]byte, error) {
		var out bytes.Buffer
		err := client.Run(call.Context, call.Home, client.Request{Words: words, Start: true, Stdin: bytes.NewReader(stdin), Stdout: &out})
		return out.Bytes(), err
	}
	found, err := ask(nil, "task", "show", "--path", "--", args.ID)
	if err != nil {
		return err
	}
	path := strings.TrimSuffix(string(found), "\n")
	changes := taskAddArgs{Title: args.Title.value, Body: args.Body.value, Priority: args.Priority, Needs: args.Needs}.fields("")
	if !args.Title.given {
		delete(changes, "title")
	}
	if args.Body.given && changes["body"] == nil {
		changes["body"] = ""
	}
	if args.Needs != nil && changes["needs"] == nil {
		changes["needs"] = []string{}
	}
	if len(changes) == 0 {
		return fsEdit(call, fsEditArgs{Path: score.PageOf(path)})
	}
	record, err := ask(nil, "fs", "cat", "--", path)
	if err != nil {
		return err
	}
	fields, err := store.Decode(record) // its updated_at keeps the write from undoing someone else's
	if err != nil {
		return err
	}
	maps.Copy(fields, changes)
	if record, err = store.Encode(fields); err == nil {
		_, err = ask(record, "fs", "write", "--", path)
	}
	return err
}
