package verbs

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"ragtime/cmd/work/review"
	"ragtime/cmd/work/task"
	"ragtime/mux/trace"
	"ragtime/score"
	"ragtime/score/store"
	"ragtime/term"
)

// bookkeeping is, by table, the fields that only the built-in rules have a use for, or that the path already says.
var bookkeeping = map[string][]string{
	task.Table:        {"state", "landing", "owner_id", "cost_before", "stuck_on", "branch"},
	"messages":        {"state", "session_id", "from", "sent_at", "delivered_at", "via"},
	review.NotesTable: {"state", "by", "by_id", "work", "project", "tree", "quote"},
}

func usersRules(e score.Entry) string {
	return strings.Join(slices.DeleteFunc(strings.Split(e.Rule, ", "), func(name string) bool { return strings.HasPrefix(name, "builtin:") }), ", ")
}

// wasAskedFor holds for any OpWrite, since a rule's own write is named for its event, and a batch has several.
func wasAskedFor(e score.Entry) bool {
	return e.Op == score.OpWrite || e.Cause == 0 && slices.Contains([]string{score.OpMove, score.OpDelete, score.OpUndo}, e.Op)
}

// isBookkeeping reports whether a change is one that the built-in rules made for their own use.
func isBookkeeping(e score.Entry) bool {
	switch {
	case e.Reason != "" || usersRules(e) != "" || e.From != "":
		return false
	case e.Path == "":
		return true // no directory shows the record
	}
	return !wasAskedFor(e) && e.Before != nil && e.After != nil && logFields(e, false) == ""
}

// text is the line. With all, nothing is left out of it or put in other words.
func (l logLine) text(all bool) string {
	var number, actor, what string
	var details []string
	if l.step != nil {
		actor = l.step.Session
		if what, details = describeStep(*l.step); all {
			what = strings.TrimSpace(l.step.Event + " " + l.step.Tool)
		}
	} else {
		number = strconv.FormatInt(l.change.ID, 10)
		actor, what, details = describeChange(*l.change, all)
	}
	details = slices.DeleteFunc(details, func(s string) bool { return s == "" })
	return term.SafeLine(fmt.Sprintf("%5s  %s  %-10s %-7s %s", number, l.time.Format(time.DateTime), actor, what, strings.Join(details, "  ")))
}

func describeStep(s trace.Step) (what string, details []string) {
	outcome := ""
	if s.Outcome != "" {
		outcome = "→ " + string(s.Outcome)
	}
	if s.Outcome == trace.Denied {
		s.Decision = ""
	}
	if !s.Failed {
		s.Output = term.Summary(s.LastLine())
	}
	return s.Name(), []string{term.Summary(s.Text()), outcome, s.Output, s.Decision, s.Reason, "[shell " + s.ShellID + "]"}
}

func describeChange(e score.Entry, all bool) (actor, what string, details []string) {
	actor, what, details = e.Actor, e.Op, []string{logSubject(e), logFields(e, all)}
	rules := e.Rule
	switch {
	case e.Reason != "":
		what, details = "refused", []string{e.Op, logSubject(e), e.Reason}
	case all || wasAskedFor(e):
	case e.From != "":
		what = score.OpMove
	case e.Before != nil && e.After == nil:
		what = score.OpDelete
	default:
		what = "rule"
	}
	if !all && e.Reason == "" {
		if rules = usersRules(e); rules == "" && actor == "job" {
			actor = task.Ragtime.Name
		}
	}
	if e.Cause != 0 {
		details = append(details, fmt.Sprintf("(with %d)", e.Cause))
	} else if e.Undoes != 0 {
		details = append(details, fmt.Sprintf("(of %d)", e.Undoes))
	}
	if rules != "" {
		details = append(details, "["+rules+"]")
	}
	return actor, what, details
}

// logSubject names what an entry is about.
func logSubject(e score.Entry) string {
	subject := e.Path
	if e.Key.ID != "" {
		subject = cmp.Or(e.Path, path.Join(e.Key.Table, e.Key.Scope, e.Key.ID))
	}
	if e.From != "" {
		return e.From + " → " + subject
	}
	return subject
}

// logFields says in brief which fields a change set or removed.
func logFields(e score.Entry, all bool) string {
	if e.After == nil {
		return ""
	}
	const widest, most = 32, 6
	fields := maps.Clone(e.After)
	maps.Copy(fields, e.Before)
	var changes []string
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		value, kept := e.After[field]
		was, _ := store.Encode(e.Before[field])
		now, _ := store.Encode(value)
		switch {
		case field == store.FieldID || field == store.FieldVersion || string(was) == string(now):
		case !all && e.Path != "" && slices.Contains(bookkeeping[e.Key.Table], field):
		case len(changes) == most:
			return strings.Join(changes, " ") + " …"
		case kept:
			changes = append(changes, ansi.Truncate(field, widest, "…")+"="+ansi.Truncate(cmp.Or(inWords(e, field, all), string(now)), widest, "…"))
		default:
			changes = append(changes, "-"+ansi.Truncate(field, widest, "…"))
		}
	}
	return strings.Join(changes, " ")
}

// inWords is a task's field as a person would say it, or "" if its JSON will do.
func inWords(e score.Entry, field string, all bool) string {
	if all || e.Key.Table != task.Table {
		return ""
	}
	switch t := task.Of(e.After); {
	case field == "commit" || field == "landed":
		return fmt.Sprintf("%.7s", e.After.Text(field))
	case field == "diffstat" && t.Diffstat != nil:
		return strconv.Quote(t.Diffstat.String())
	case field == "returned" && t.Returned != nil:
		return strconv.Quote(t.Returned.Reason)
	case field == "comments":
		if comments, _ := task.Comments(e.After); len(comments) > 0 {
			return strconv.Quote(comments[len(comments)-1].Text)
		}
	}
	return ""
}
