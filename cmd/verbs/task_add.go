package verbs

import (
	"path"
	"strings"

	"ragtime/cmd/command"
	"ragtime/cmd/repo/project"
	"ragtime/score"
	"ragtime/score/markdown"
	"ragtime/score/store"
	"ragtime/term"
)

// tasksRoot is the namespace that the task commands are short forms for.
const tasksRoot = "tasks"

type taskAddArgs struct {
	Title    string   `arg:"TITLE"`
	ID       string   `flag:"id" value:"ID" help:"the task's id; by default, made from its title"`
	State    string   `flag:"state" value:"STATE" complete:"state" default:"inbox" help:"the directory under tasks/ to put it in"`
	Priority string   `flag:"priority" choices:"critical,high,normal,low" help:"which ready task goes first"`
	Needs    []string `flag:"needs" value:"A,B" complete:"task" help:"ids of tasks that must be done first"`
	Body     string   `flag:"body" value:"TEXT" help:"what is to be done, in full"`
	BodyFile string   `flag:"body-file" value:"FILE" complete:"file" help:"take the body from a file; - is standard input"`
}

func init() {
	declare(command.Spec{Name: "task add", Summary: "Make a task and print its id", Starts: true}, taskAdd)
}

func taskAdd(call *command.Call, args taskAddArgs) error {
	if strings.TrimSpace(args.Title) == "" {
		return command.Usagef("a task needs a title")
	}
	dir, err := taskDir(call, args.State)
	if err != nil {
		return err
	}
	if args.BodyFile != "" {
		if args.Body != "" {
			return command.Usagef("give --body or --body-file, not both")
		}
		if args.Body, err = call.ReadText(args.BodyFile, score.MaxFile); err != nil {
			return err
		}
	}
	body, err := store.Encode(args.fields(project.Of(call.Home, call.Caller.Cwd)))
	if err != nil {
		return err
	}
	s, actor := call.App.Score, call.Actor
	key := score.Key{ID: strings.TrimSuffix(args.ID, ".json")}
	if args.ID == "" {
		key, err = s.CreateTitled(actor, dir, args.Title, body)
	} else if err = store.CheckID(key.ID); err == nil {
		err = s.CreateFile(actor, path.Join(dir, key.ID+".json"), body)
	}
	if err == nil {
		call.Printf("%s\n", term.SafeLine(key.ID))
	}
	return err
}

func (args taskAddArgs) fields(project string) score.Object {
	fields := score.Object{"title": args.Title}
	if body := markdown.Tidy(args.Body); body != "" {
		fields["body"] = body
	}
	if args.Priority != "" {
		fields["priority"] = args.Priority
	}
	if project != "" {
		fields["project"] = project
	}
	var needs []string
	for id := range strings.SplitSeq(strings.Join(args.Needs, ","), ",") {
		if id = strings.TrimSpace(id); id != "" {
			needs = append(needs, id)
		}
	}
	if needs != nil {
		fields["needs"] = needs
	}
	return fields
}
