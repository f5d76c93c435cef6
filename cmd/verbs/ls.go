package verbs

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/clipperhouse/displaywidth"

	"ragtime/cmd/command"
	"ragtime/cmd/repo/git"
	"ragtime/cmd/repo/project"
	"ragtime/cmd/team/overview"
	"ragtime/cmd/work/task"
	"ragtime/term"
)

func init() {
	declare(command.Spec{
		Name: "ls", Summary: "List the agents and the landing queue, as the overview does", Repeats: true,
		Help: "Agents that need you come first. `rt sh list` has every session, plain shells too.",
	}, ls)
}

type lsAgent struct {
	Name       string       `json:"name"`
	ShellID    string       `json:"shell_id"`
	Agent      string       `json:"agent,omitempty"`
	Project    string       `json:"project,omitempty"`
	State      string       `json:"state"`
	Since      time.Time    `json:"since"`
	Unseen     bool         `json:"unseen,omitempty"`
	Remark     string       `json:"remark,omitempty"`
	LastAnswer string       `json:"last_answer,omitempty"`
	Task       string       `json:"task,omitempty"`
	Title      string       `json:"title,omitempty"`
	Changes    git.Diffstat `json:"changes"`
	PR         *task.PR     `json:"pr,omitempty"`
	CostUSD    *float64     `json:"cost_usd,omitempty"`
}

func ls(call *command.Call, args command.Query) error {
	o, err := overview.Read(call.App)
	if err != nil {
		return err
	}
	measured, err := overview.MeasureAll(call.Context, call.App, o.Agents)
	if err != nil {
		return err
	}
	agents := []lsAgent{}
	for i, changes := range measured {
		a := o.Agents[i]
		agents = append(agents, lsAgent{
			Name: a.Name, ShellID: a.ShellID, Agent: a.Agent, Project: a.Project, State: string(a.State), Since: a.Since, Unseen: a.Unseen,
			Remark: a.Remark(), LastAnswer: a.LastAnswer, Task: a.Work.ID, Title: cmp.Or(a.Work.Name(), changes.Asked),
			Changes: a.Size(changes), PR: a.Work.PR, CostUSD: a.CostUSD,
		})
	}
	if args.JSON {
		return call.PrintJSON(struct {
			Agents []lsAgent      `json:"agents"`
			Queue  []task.Summary `json:"queue"`
			Counts map[string]int `json:"queue_counts"`
		}{agents, task.Summaries(o.Queue), o.Waiting})
	}
	if len(agents)+len(o.Queue) == 0 {
		fmt.Fprintln(call.Stderr, "No agent is running. Start one with `rt new PROMPT`, or a team with `rt up`.")
		return nil
	}
	return printRows(call, lsRows(o, agents))
}

// lsRows has the title last, so that a narrow terminal wraps nothing else.
func lsRows(o overview.Overview, agents []lsAgent) (rows [][]string) {
	row := func(who, root, state string, since time.Time, size git.Diffstat, pr *task.PR, cost *float64, title, remark string) {
		cells := []string{who, "", state, overview.Age(time.Since(since)), "", pr.Status(), "", term.Summary(title)}
		if o.SeveralProjects {
			cells[1] = project.Name(root)
		}
		if size.Files > 0 {
			cells[4] = fmt.Sprintf("+%d -%d", size.Added, size.Removed)
		}
		if cost != nil && *cost > 0 {
			cells[6] = fmt.Sprintf("$%.2f", *cost)
		}
		if remark != "" {
			cells[7] = strings.TrimSpace(cells[7] + " (" + term.Summary(remark) + ")")
		}
		rows = append(rows, cells)
	}
	rows = append(rows, []string{"AGENT", "PROJECT", "STATE", "FOR", "CHANGES", "PULL REQUEST", "COST", "TASK"})
	for i, a := range agents {
		if !o.Agents[i].WantsAttention() {
			a.Remark = ""
		}
		if o.Agents[i].Task == "" && a.Task != "" {
			a.Title = "handed in: " + a.Title
		}
		row(a.Name, a.Project, o.Agents[i].Doing(), a.Since, a.Changes, a.PR, a.CostUSD, a.Title, a.Remark)
	}
	if len(o.Queue) > 0 {
		rows = append(rows, nil, []string{"QUEUE: " + strings.Join(o.QueueTally(), ", ")})
	}
	for _, t := range o.Queue {
		row(cmp.Or(t.Owner, "-"), t.Project, t.Stage(), t.Updated, *cmp.Or(t.Diffstat, &git.Diffstat{}), t.PR, &t.CostUSD, t.Name(), t.Why())
	}
	return rows
}

// printRows lines up the rows that have several cells, without the columns that have nothing under their heading.
func printRows(call *command.Call, rows [][]string) error {
	widths := make([]int, len(rows[0]))
	for column := range widths {
		for _, cells := range rows[1:] {
			if len(cells) > 1 && cells[column] != "" {
				widths[column] = max(widths[column], displaywidth.String(term.SafeLine(cells[column])), len(rows[0][column]))
			}
		}
	}
	var text strings.Builder
	for _, cells := range rows {
		var line string
		for column, cell := range cells {
			if cell = term.SafeLine(cell); widths[column] > 0 {
				line += cell + strings.Repeat(" ", max(widths[column]-displaywidth.String(cell), 0)+2)
			}
		}
		text.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	_, err := io.WriteString(call.Stdout, text.String())
	return err
}
