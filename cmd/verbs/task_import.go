package verbs

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ragtime/cmd/command"
	"ragtime/cmd/repo/project"
	"ragtime/cmd/work/task"
	"ragtime/cmd/work/task/backlog"
	"ragtime/rules/yamlfile"
	"ragtime/term"
)

type taskImportArgs struct {
	Files   []string `arg:"FILE" complete:"file"`
	State   string   `flag:"state" value:"STATE" complete:"state" default:"inbox" help:"the directory under tasks/ to put them in"`
	InOrder bool     `flag:"in-order" help:"have each task of a plan wait for the one before it; those marked [P] go side by side"`
	Again   bool     `flag:"again" help:"also add those whose tasks have been deleted since an earlier import"`
	Plan    string   `flag:"plan" choices:"new,same" help:"say whether a file that has changed since its import is a new plan, or the same"`
}

func init() {
	declare(command.Spec{
		Name: "task import", Summary: "Make tasks of a plan in Markdown, GitHub issues or Backlog.md's tasks, and print their ids", Starts: true,
		Help: "FILE is a checklist, a plan with a heading for each step, one of Backlog.md's task files or a folder of them,\n" +
			"or the output of `" + backlog.IssuesCommand + "`; - is standard input.\n" +
			"Finished items, and those that were imported before, are skipped. After a mistake, nothing is added.",
	}, taskImport)
}

func taskImport(call *command.Call, args taskImportArgs) error {
	dir, err := taskDir(call, args.State)
	if err != nil {
		return err
	}
	from := importSources{Call: call, place: project.At(call.Home, call.Caller.Cwd), beside: map[string]bool{}}
	if err := from.read(args.Files); err != nil {
		return err
	}
	for _, list := range from.lists {
		if args.InOrder {
			list.InOrder()
		}
	}
	added, err := backlog.Import{Actor: call.Actor, Dir: dir, Project: from.place.Root, Again: args.Again, Plan: args.Plan}.Run(call.App.Score, from.lists...)
	if err != nil {
		return err
	}
	if len(added) > 0 {
		call.Printf("%s\n", term.SafeText(strings.Join(added, "\n")))
	}
	fmt.Fprintln(call.Stderr, term.SafeText(from.summary(len(added), dir, args.Again)))
	return nil
}

// importSources are the files of one import.
type importSources struct {
	*command.Call
	place  project.Place
	lists  []*backlog.List
	others []string // files in a folder that are no tasks
	size   int
	beside map[string]bool // the folders whose completed/ has been read
}

func (s *importSources) read(names []string) error {
	for _, name := range names {
		var entries []os.DirEntry
		if path := s.resolve(name); path != "" {
			entries, _ = os.ReadDir(path) // else it is a file
		}
		if len(entries) == 0 && len(names) == 1 { // the caller reads it, so it may be a pipe, or in the tree
			text, err := s.ReadText(name, backlog.MaxSize)
			if err != nil {
				return err
			}
			return s.add(name, text)
		}
		if len(entries) == 0 {
			if err := s.readFile(name, false); err != nil {
				return err
			}
		}
		for _, entry := range entries {
			if strings.EqualFold(filepath.Ext(entry.Name()), ".md") && !entry.IsDir() {
				if err := s.readFile(filepath.Join(name, entry.Name()), true); err != nil {
					return err
				}
			}
		}
	}
	if s.lists == nil {
		return fmt.Errorf("%s has none of Backlog.md's task files: name a folder such as backlog/tasks, or a plan's file", names[0])
	}
	return nil
}

// resolve returns "" for a pipe, and for what the server cannot reach.
func (s *importSources) resolve(name string) string {
	if name == "-" || strings.HasPrefix(name, "/dev/") {
		return ""
	}
	return project.Resolve(s.Home, s.Caller.Abs(name))
}

func (s *importSources) readFile(name string, inFolder bool) error {
	path := s.resolve(name)
	if path == "" {
		return fmt.Errorf("%s: no such file", command.InputName(name))
	}
	data, err := yamlfile.Read(path)
	if err != nil {
		return err
	}
	if s.size += len(data); s.size > backlog.MaxSize {
		return fmt.Errorf("these files are larger than the limit of %d MiB for one import", backlog.MaxSize>>20)
	}
	text, err := yamlfile.Text(name, data)
	if err != nil {
		return err
	}
	if inFolder && !backlog.IsTaskFile(text) {
		s.others = append(s.others, name)
		return nil
	}
	return s.add(name, text)
}

func (s *importSources) add(name, text string) error {
	list, err := backlog.Parse(command.InputName(name), text)
	if err != nil {
		return err
	}
	if list.Path = s.resolve(name); list.Path != "" && backlog.IsTaskFile(text) {
		s.addCompleted(filepath.Dir(list.Path))
	}
	// A plan is the same one in each checkout of the project.
	if rest, ok := strings.CutPrefix(list.Path, cmp.Or(s.place.Worktree, s.place.Checkout)+s.place.Prefix+"/"); ok {
		list.Path = s.place.Root + "/" + rest
	}
	s.lists = append(s.lists, list)
	return nil
}

// addCompleted finds the finished tasks that Backlog.md has moved out of dir, on which those in it may depend.
func (s *importSources) addCompleted(dir string) {
	if s.beside[dir] {
		return
	}
	s.beside[dir] = true
	entries, _ := os.ReadDir(s.resolve(filepath.Join(dir, "..", "completed"))) // a need that stays unmet is named
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	s.lists = append(s.lists, backlog.Completed(names))
}

func (s *importSources) summary(added int, dir string, again bool) string {
	var finished, items, unboxed int
	var leftOut string
	var remarks []string
	for _, list := range s.lists {
		finished, items, unboxed = finished+list.Finished, items+len(list.Items), unboxed+list.Unboxed
		remarks = append(remarks, list.Remarks...)
		if list.LeftOut != nil {
			slices.SortFunc(list.LeftOut, func(a, b [2]int) int { return a[0] - b[0] })
			leftOut += fmt.Sprintf("\nLeft out of %s (front matter, comments, text of finished items, or too much to copy into each task): lines %s.", list.Name, list.LeftOut)
		}
	}
	if s.others != nil {
		leftOut += "\nLeft out, since they are not tasks: " + term.Some(s.others, 5) + "."
	}
	summary := fmt.Sprintf("Added %s to %s/.", term.Count(added, "task"), dir)
	var skipped []string
	for _, kind := range []struct {
		count int
		what  string
	}{{finished, "finished"}, {items - added, "imported before"}, {unboxed, "with no checkbox"}} {
		if kind.count > 0 {
			skipped = append(skipped, fmt.Sprint(kind.count, " ", kind.what))
		}
	}
	if skipped != nil {
		summary += " Skipped " + strings.Join(skipped, ", ") + "."
	}
	if added == 0 && items > 0 && !again {
		summary += "\nIf you have deleted those tasks and want them back, add --again."
	} else if added > 0 && dir == tasksRoot+"/"+task.Inbox {
		summary += "\nWorkers take tasks only from pending/. To move one there, run `rt task move ID pending`."
	}
	const most = 20
	if len(remarks) > most {
		remarks = append(remarks[:most], fmt.Sprintf("There are %d more such remarks.", len(remarks)-most))
	}
	return strings.Join(append([]string{summary + leftOut}, remarks...), "\n")
}
