package verbs

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"text/tabwriter"

	"ragtime/cmd/command"
	"ragtime/cmd/project"
	"ragtime/cmd/task"
	"ragtime/score"
	"ragtime/term"
)

type taskListArgs struct {
	State string `flag:"state" value:"STATE" complete:"state" help:"only the tasks in this directory"`
	command.Query
}

func init() {
	declare(command.Spec{Name: "task list", Summary: "List the tasks by state, oldest first", Starts: true}, taskList)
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

// stateDirs returns the directory of one state, or those of all: the ones under tasks/, and then
// any in another root that is named for the state that it selects.
func stateDirs(call *command.Call, state string) (dirs []string, err error) {
	states := taskStates(call)
	if states == nil {
		return nil, errNoTasks
	}
	for _, name := range states {
		dirs = append(dirs, tasksRoot+"/"+name)
	}
	for _, n := range call.App.Score.Namespaces() {
		for _, dir := range n.Dirs {
			selects, _ := dir.Filter["state"].(string)
			if n.Table == tasksRoot && n.DynKey == nil && selects != "" && selects == dir.Name && !slices.Contains(states, selects) {
				states, dirs = append(states, dir.Name), append(dirs, n.Root+"/"+dir.Name)
			}
		}
	}
	if state == "" {
		return dirs, nil
	}
	if i := slices.Index(states, state); i >= 0 {
		return dirs[i : i+1], nil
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
	table := taskTable{Writer: tabwriter.NewWriter(out, 0, 0, 2, ' ', 0), here: project.Of(call.Home, call.Caller.Cwd)}
	for _, dir := range dirs {
		for r, err := range call.App.Score.Records(dir) {
			if err == nil && args.JSON {
				err = list.Add(r.Data)
			} else if err == nil {
				err = table.add(path.Base(dir), r)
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
	*tabwriter.Writer
	here  string // the caller's project
	begun bool
	held  int // bytes
}

func (t *taskTable) add(state string, r *score.Record) error {
	if !t.begun {
		t.begun = true
		fmt.Fprintln(t, "ID\tSTATE\tPRIORITY\tOWNER\tTITLE")
	}
	n, err := fmt.Fprintf(t, "%s\t%s\t%s\t%s\t%s\n", term.SafeLine(r.ID), state, term.SafeLine(cmp.Or(r.Data.Text("priority"), "-")),
		term.SafeLine(cmp.Or(r.Data.Text("owner"), "-")), term.SafeLine(r.Data.Text("title")+taskNote(task.Of(r.Data))+taskProject(r.Data, t.here)))
	if t.held += n; err != nil || t.held < 1<<20 {
		return err
	}
	t.held = 0
	return t.Flush()
}

// taskNote says why a task is not moving, and what has come of it so far.
func taskNote(t task.Task) string {
	var parts []string
	if why := t.Why(); why != "" {
		parts = append(parts, why)
	}
	if t.Landed != "" {
		parts = append(parts, fmt.Sprintf("%.7s on %s", t.Landed, t.LandedOn))
	}
	if t.Diffstat != nil && t.Diffstat.Files > 0 {
		parts = append(parts, t.Diffstat.String())
	}
	if t.Flaky {
		parts = append(parts, "flaky check")
	}
	if t.CostUSD > 0 {
		parts = append(parts, fmt.Sprintf("$%.2f", t.CostUSD))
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
