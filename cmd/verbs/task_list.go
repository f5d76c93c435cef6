package verbs

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ragtime/cmd/command"
	"ragtime/cmd/repo/project"
	"ragtime/cmd/work/task"
	"ragtime/mux/agent"
	"ragtime/score"
	"ragtime/term"
)

type taskListArgs struct {
	State string `flag:"state" value:"STATE" complete:"state" help:"only the tasks in this directory"`
	command.Query
}

func init() {
	declare(command.Spec{Name: "task list", Summary: "List the tasks by state, oldest first", Starts: true, Repeats: true}, taskList)
}

// taskStates are the directories under tasks/, which rules can change.
func taskStates(call *command.Call) (states []string) {
	for _, n := range call.App.Score.Namespaces() {
		if n.Root == tasksRoot {
			for _, dir := range n.Dirs {
				states = append(states, dir.Name)
			}
		}
	}
	return states
}

var errNoTasks = errors.New("no rule declares tasks/: see rt rules list")

func taskDir(call *command.Call, state string) (string, error) {
	states := taskStates(call)
	if states == nil {
		return "", errNoTasks
	}
	if !slices.Contains(states, state) {
		return "", fmt.Errorf("there is no state %q: use %s", state, strings.Join(states, ", "))
	}
	return tasksRoot + "/" + state, nil
}

// stateDirs returns the directory of one state, or those of all.
func stateDirs(call *command.Call, state string) ([]task.Directory, error) {
	dirs := task.Directories(call.App.Score.Namespaces())
	if dirs == nil {
		return nil, errNoTasks
	} else if state == "" {
		return dirs, nil
	}
	var states []string
	for i, dir := range dirs {
		if states = append(states, dir.Name); dir.Name == state {
			return dirs[i : i+1], nil
		}
	}
	return nil, fmt.Errorf("there is no state %q: use %s", state, strings.Join(states, ", "))
}

func taskList(call *command.Call, args taskListArgs) error {
	dirs, err := stateDirs(call, args.State)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(call.Stdout, 64<<10)
	list := command.JSONList{Out: out}
	table := taskTable{Columns: command.NewColumns(call.Stdout), here: project.Of(call.Home, call.Caller.Cwd)}
	table.hasTeam = slices.ContainsFunc(call.App.Agents.List(), agent.Session.TakesTasks)
	for _, dir := range dirs {
		for r, err := range call.App.Score.Records(dir.Path) {
			if err == nil && args.JSON {
				err = list.Add(r.Data)
			} else if err == nil {
				err = table.add(dir.Name, r)
			}
			if err != nil {
				return err
			}
		}
	}
	switch {
	case args.JSON:
		err = list.Close()
	case table.begun:
		err = table.Flush()
	case args.State != "":
		fmt.Fprintf(call.Stderr, "There are no tasks in %s/.\n", args.State)
	default:
		fmt.Fprintln(call.Stderr, "There are no tasks. Make one with `rt task add TITLE`.")
	}
	return errors.Join(err, out.Flush())
}

// taskTable holds lines back to line up their columns, but only up to a point.
type taskTable struct {
	command.Columns
	here    string // the caller's project
	hasTeam bool
	begun   bool
	held    int // bytes
}

func (t *taskTable) add(state string, r *score.Record) error {
	if !t.begun {
		t.begun = true
		fmt.Fprintln(t, "ID\tSTATE\tPRIORITY\tOWNER\tTITLE")
	}
	its := task.Of(r.Data)
	if state == task.Inbox && t.hasTeam {
		its.Delay = cmp.Or(its.Delay, task.InboxWaits+" until it is moved to pending")
	}
	n, err := fmt.Fprintf(t, "%s\t%s\t%s\t%s\t%s\n", term.SafeLine(r.ID), state, term.SafeLine(cmp.Or(its.Priority, "-")),
		term.SafeLine(cmp.Or(r.Data.Text("owner"), "-")), term.SafeLine(r.Data.Text("title")+taskNote(its)+taskProject(r.Data, t.here)))
	if t.held += n; err != nil || t.held < 1<<20 {
		return err
	}
	t.held = 0
	return t.Flush()
}

// taskNote says why a task is not moving, and what has come of it so far.
func taskNote(t task.Task) string {
	parts := t.Results()
	if why := t.Why(); why != "" {
		parts = slices.Insert(parts, 0, term.Summary(why))
	}
	if t.PR != nil {
		parts = slices.Insert(parts, 0, t.PR.Status())
	}
	if parts == nil {
		return ""
	}
	return " (" + strings.Join(parts, ", ") + ")"
}

// taskProject marks a task that the team here will never be handed.
func taskProject(task score.Object, here string) string {
	if its := task.Text("project"); its != "" && its != here {
		return " [project " + its + "]"
	}
	return ""
}
