package verbs

import (
	"fmt"
	"strings"

	"ragtime/cmd/command"
	"ragtime/cmd/repo/project"
	"ragtime/cmd/work/task/backlog"
	"ragtime/term"
)

type taskImportArgs struct {
	File  string `arg:"FILE" complete:"file"`
	State string `flag:"state" value:"STATE" complete:"state" default:"inbox" help:"the directory under tasks/ to put them in"`
	Again bool   `flag:"again" help:"also add those whose tasks have been deleted since an earlier import"`
}

func init() {
	declare(command.Spec{
		Name: "task import", Summary: "Make tasks of a Markdown checklist or of GitHub issues, and print their ids", Starts: true,
		Help: "FILE is a checklist, or the output of `" + backlog.IssuesCommand + "`; - is standard input.\n" +
			"Ticked boxes, closed issues and what was imported before are skipped. After a mistake, nothing is added.",
	}, taskImport)
}

func taskImport(call *command.Call, args taskImportArgs) error {
	dir, err := taskDir(call, args.State)
	if err != nil {
		return err
	}
	text, err := call.ReadText(args.File, backlog.MaxSize)
	if err != nil {
		return err
	}
	list, err := backlog.Parse(command.InputName(args.File), text)
	if err != nil {
		return err
	}
	im := backlog.Import{Actor: call.Actor, Dir: dir, Project: project.Of(call.Home, call.Caller.Cwd), Again: args.Again}
	if args.File != "-" && !strings.HasPrefix(args.File, "/dev/") { // a pipe's name is no file's own
		im.File = call.Caller.Abs(args.File)
	}
	added, err := im.Run(call.App.Score, list)
	if err != nil {
		return err
	}
	if len(added) > 0 {
		call.Printf("%s\n", term.SafeText(strings.Join(added, "\n")))
	}
	fmt.Fprintln(call.Stderr, importSummary(list, len(added), dir))
	return nil
}

func importSummary(list *backlog.List, added int, dir string) string {
	summary := fmt.Sprintf("Added %d to %s/.", added, dir)
	var skipped []string
	for _, kind := range []struct {
		count int
		what  string
	}{{list.Finished, "finished"}, {len(list.Items) - added, "imported before"}, {list.Unboxed, "with no box"}} {
		if kind.count > 0 {
			skipped = append(skipped, fmt.Sprint(kind.count, " ", kind.what))
		}
	}
	if skipped != nil {
		summary += " Skipped " + strings.Join(skipped, ", ") + "."
	}
	return summary
}
