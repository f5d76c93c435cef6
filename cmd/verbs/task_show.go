package verbs

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"ragtime/cmd/command"
	"ragtime/cmd/work/task"
	"ragtime/score"
	"ragtime/score/store"
	"ragtime/term"
)

type taskShowArgs struct {
	ID   string `arg:"ID" complete:"task"`
	Path bool   `flag:"path" help:"print only where its file is in the tree"`
	command.Query
}

func init() {
	declare(command.Spec{Name: "task show", Summary: "Show a task: how it stands, its text and its comments", Starts: true, Repeats: true}, taskShow)
}

func taskNamed(call *command.Call, id string) (*score.Record, error) {
	r, err := call.App.Score.Get(score.Key{Table: task.Table, ID: id})
	if r == nil {
		return nil, cmp.Or(err, fmt.Errorf("there is no task %q: see rt task list", id))
	}
	return r, err
}

func taskShow(call *command.Call, args taskShowArgs) error {
	r, err := taskNamed(call, args.ID)
	switch {
	case err != nil:
		return err
	case args.Path:
		call.Printf("%s\n", term.SafeLine(call.App.Score.PathOf(r)))
		return nil
	case args.JSON:
		return call.PrintJSON(r.Data)
	}
	call.Printf("%s", term.SafeText(describeTask(r.Data, call.App.Score.PathOf(r))))
	return nil
}

// retoldFields are those that describeTask puts in its own words, or that only the rules care for.
var retoldFields = []string{
	"id", "state", "updated_at", "owner_id", "kept_for", "waiting_on", "stuck", "stuck_on", "delay", "failure", "attempts",
	"cost_usd", "cost_before", "commit", "diffstat", "landing", "landed", "landed_on", "flaky", "unchecked", "returned", "pr",
}

func describeTask(body score.Object, path string) string {
	t := task.Of(body)
	rest := maps.Clone(body)
	maps.DeleteFunc(rest, func(field string, _ any) bool { return slices.Contains(retoldFields, field) })
	// take removes a field if it is text. Otherwise it stays, for the table.
	take := func(field string) string {
		text, ok := rest[field].(string)
		if ok {
			delete(rest, field)
		}
		return text
	}
	comments, ok := task.Comments(body)
	if ok {
		delete(rest, "comments")
	}
	text, context, notes := take("body"), take("context"), take("notes")

	var page strings.Builder
	fmt.Fprintf(&page, "%s: %s\n\n", term.SafeLine(t.ID), term.SafeLine(cmp.Or(take("title"), "(no title)")))
	table := tabwriter.NewWriter(&page, 0, 0, 2, ' ', 0)
	row := func(name, value string) {
		if value != "" {
			fmt.Fprintf(table, "%s\t%s\n", term.SafeLine(name), term.SafeLine(value))
		}
	}
	if why := t.Why(); why != "" {
		t.State += " (" + why + ")"
	}
	row("state", t.State)
	row("owner", take("owner"))
	row("lost tries", fieldText(body["attempts"]))
	row("branch", take("branch"))
	workRows(t, row)
	for _, field := range slices.Sorted(maps.Keys(rest)) {
		row(field, fieldText(rest[field]))
	}
	row("file", path)
	_ = table.Flush() // a Builder cannot fail

	if text != "" {
		fmt.Fprintf(&page, "\n%s\n", strings.TrimRight(text, "\n"))
	}
	section := func(heading, text string) {
		if text != "" {
			fmt.Fprintf(&page, "\n%s:\n  %s\n", term.SafeLine(heading), strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", "\n  "))
		}
	}
	section("Context", context)
	section("Notes", notes)
	if t.Returned != nil {
		section("Returned ("+t.Returned.Reason+")", t.Returned.Text)
	}
	for _, c := range comments {
		heading := cmp.Or(c.By, "Comment")
		if c.At > 0 {
			heading += time.UnixMilli(c.At).Format(", 2 Jan 2006 15:04")
		}
		section(heading, c.Text)
	}
	return page.String()
}

// workRows tells of the task's work in git, and of what it cost.
func workRows(t task.Task, row func(name, value string)) {
	if t.Landed != "" {
		row("landed", fmt.Sprintf("%.12s on %s", t.Landed, t.LandedOn))
	} else {
		row("commit", fmt.Sprintf("%.12s", t.Commit))
	}
	if t.Diffstat != nil && t.Diffstat.Files > 0 {
		row("changes", t.Diffstat.String())
	}
	if t.PR != nil {
		row("pull request", t.PR.Status()+", at "+t.PR.URL)
	}
	if t.Landing != nil {
		row("lands on", t.Landing.Target)
		if t.Landing.Check != nil {
			row("check", t.Landing.Check.String())
		}
		row("check log", t.Landing.Log)
	}
	if t.Flaky {
		row("check", "flaky: it failed, and then passed")
	} else if t.Unchecked {
		row("check", "none was set")
	}
	if t.CostUSD > 0 {
		row("cost", fmt.Sprintf("$%.2f", t.CostUSD))
	}
}

func fieldText(value any) string {
	switch v := value.(type) {
	case nil:
		return ""
	case string:
		return v
	case []any:
		items := make([]string, len(v))
		for i, item := range v {
			items[i] = fieldText(item)
		}
		return strings.Join(items, ", ")
	case map[string]any:
		encoded, _ := store.Encode(v) // it was decoded from JSON
		return string(encoded)
	}
	return fmt.Sprint(value)
}
