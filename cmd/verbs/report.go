package verbs

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"ragtime/cmd/command"
	"ragtime/cmd/repo/project"
	"ragtime/cmd/team/report"
	"ragtime/cmd/work/task"
	"ragtime/mux/agent"
	"ragtime/term"
)

type reportArgs struct {
	Since string `flag:"since" value:"TIME" default:"24h" help:"what has ended from then on: 10m, 2h, 3d, 14:30, 2027-01-31 or both"`
	All   bool   `flag:"all" help:"list everything, and not only what fits on one screen"`
	command.Query
}

func init() {
	declare(command.Spec{
		Name: "report", Summary: "Say what has landed, failed or waits in this project, and what it cost", Starts: true,
		Help: "It asks no remote: the target is compared with what git last fetched.",
	}, printReport)
}

func printReport(call *command.Call, args reportArgs) error {
	since, err := parseSince(args.Since, time.Now())
	if err != nil {
		return err
	}
	root := project.Of(call.Home, call.Caller.Cwd)
	if root == "" {
		return errors.New("this folder is not in a project: go to a git repository, or see all agents with `rt ls`")
	}
	r, err := report.Read(call.Context, call.App, root, since)
	if err != nil {
		return err
	} else if args.JSON {
		return call.PrintJSON(reportJSON(root, since, r))
	}
	sections := reportSections(r)
	ending := reportEnding(r)
	if !args.All {
		const screen, title = 23, 2 // the prompt takes a row, and the title a gap too
		fitSections(sections, screen-title-len(ending))
	}
	call.Printf("%s, since %s\n", term.SafeLine(project.Name(root)), since.Local().Format("Mon 2 Jan 15:04"))
	for _, s := range sections {
		if err := s.print(call); err != nil {
			return err
		}
	}
	call.Printf("\n%s\n", term.SafeText(strings.Join(ending, "\n")))
	return nil
}

func reportJSON(root string, since time.Time, r report.Report) any {
	type stopped struct {
		Name   string `json:"name"`
		State  string `json:"state"`
		Remark string `json:"remark,omitempty"`
	}
	agents := []stopped{}
	for _, a := range r.Stopped {
		agents = append(agents, stopped{a.Name, a.Shown(), a.Remark()})
	}
	return struct {
		Project   string          `json:"project"`
		Since     time.Time       `json:"since"`
		Landed    []task.Summary  `json:"landed"`
		Done      []task.Summary  `json:"done"`
		Failed    []task.Summary  `json:"failed"`
		NeedYou   []task.Summary  `json:"need_you"`
		Waiting   []task.Summary  `json:"waiting"`
		Stopped   []stopped       `json:"stopped_agents"`
		Open      map[string]int  `json:"open"`
		TasksUSD  float64         `json:"tasks_cost_usd"`
		AgentsUSD float64         `json:"agents_cost_usd"`
		Target    report.Standing `json:"target"`
	}{
		root, since, task.Summaries(r.Landed), task.Summaries(r.Done), task.Summaries(r.Failed), task.Summaries(r.NeedYou),
		task.Summaries(r.Waiting), agents, r.Open, r.TasksUSD, r.AgentsUSD, r.Target,
	}
}

// reportSection is a heading over rows of two cells, of which the last so many are left out.
type reportSection struct {
	heading string
	rows    [][2]string
	leftOut int
	urgent  bool // it keeps three rows for each that another does
}

// claim is how much of the screen the section takes, for what it is worth.
func (s reportSection) claim() int {
	if s.urgent {
		return (len(s.rows) + 2) / 3
	}
	return len(s.rows)
}

func reportSections(r report.Report) (sections []reportSection) {
	const needsYou = "Needs you: %d"
	add := func(heading string, tasks []task.Task, first func(task.Task) string, more ...[2]string) {
		s := reportSection{heading: fmt.Sprintf(heading, len(tasks)+len(more)), urgent: heading == needsYou}
		for _, t := range tasks {
			remarks := slices.DeleteFunc(append([]string{t.PR.Status(), term.Summary(strings.TrimPrefix(t.Why(), "held: "))}, t.Doubts()...),
				func(remark string) bool { return remark == "" })
			text := term.Summary(t.Name())
			if len(remarks) > 0 {
				text += " (" + strings.Join(remarks, "; ") + ")"
			}
			s.rows = append(s.rows, [2]string{first(t), text})
		}
		if s.rows = append(s.rows, more...); s.rows != nil {
			sections = append(sections, s)
		}
	}
	var stopped, limited [][2]string
	for _, a := range r.Stopped {
		if remark := term.Summary(cmp.Or(a.Remark(), "see its pane")); a.State == agent.Limited { // it goes on by itself
			limited = append(limited, [2]string{a.Name, remark})
		} else {
			if a.Task != "" {
				remark += " (" + term.Summary(a.Work.Name()) + ")"
			}
			stopped = append(stopped, [2]string{a.Name, a.Doing() + ": " + remark})
			r.Waiting = slices.DeleteFunc(r.Waiting, func(t task.Task) bool { return t.ID == a.Task })
		}
	}
	// What is in doubt comes first, so that it is not what gets left out.
	slices.SortStableFunc(r.Landed, func(a, b task.Task) int { return len(b.Doubts()) - len(a.Doubts()) })
	slices.SortStableFunc(r.NeedYou, func(a, b task.Task) int { return min(len(b.Why()), 1) - min(len(a.Why()), 1) })
	clock := func(t task.Task) string { return t.Updated.Local().Format("Mon 15:04") }
	add("Landed: %d", r.Landed, func(t task.Task) string { return fmt.Sprintf("%.7s on %s", t.Landed, t.LandedOn) })
	add("Done, with nothing to land: %d", r.Done, clock)
	add("Failed: %d", r.Failed, clock)
	add(needsYou, r.NeedYou, task.Task.Stage, stopped...)
	add("Waiting: %d", r.Waiting, task.Task.Stage, limited...)
	return sections
}

// fitSections shortens the longest until all fit in so many rows.
func fitSections(sections []reportSection, spare int) {
	for _, s := range sections {
		spare -= 2 + len(s.rows)
	}
	for ; spare < 0; spare++ {
		longest := &sections[0]
		for i := range sections {
			if sections[i].claim() > longest.claim() {
				longest = &sections[i]
			}
		}
		longest.rows, longest.leftOut = longest.rows[:len(longest.rows)-1], longest.leftOut+1
	}
}

func (s reportSection) print(call *command.Call) error {
	if s.leftOut > 0 {
		s.heading += fmt.Sprintf(", of which --all shows %d more", s.leftOut)
	}
	table := command.NewColumns(call.Stdout)
	fmt.Fprintf(table, "\n%s\n", s.heading)
	for _, row := range s.rows {
		fmt.Fprintf(table, "  %s\t%s\n", term.SafeLine(row[0]), term.SafeLine(row[1]))
	}
	return table.Flush()
}

func reportEnding(r report.Report) (lines []string) {
	var counts []string
	for _, state := range report.OpenStates {
		if r.Open[state] > 0 {
			counts = append(counts, fmt.Sprint(r.Open[state], " ", task.StateWords(state)))
		}
	}
	if len(r.Landed) == 0 {
		lines = append(lines, "Nothing has landed.")
	}
	if counts != nil {
		lines = append(lines, "Open tasks: "+strings.Join(counts, ", ")+".")
	}
	if r.TasksUSD+r.AgentsUSD > 0 {
		lines = append(lines, fmt.Sprintf("Cost: $%.2f for the tasks that ended; the agents have reported $%.2f in all.", r.TasksUSD, r.AgentsUSD))
	}
	if r.Target.Problem != "" {
		lines = append(lines, "Nothing can land: "+r.Target.Problem)
	}
	return append(lines, r.Target.String())
}
