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

	"ragtime/score"
	"ragtime/score/store"
	"ragtime/term"
)

func (l logLine) text() string {
	var number, actor, what string
	var details []string
	if t := l.trace; t != nil {
		actor, what = t.Session, t.Event
		details = []string{t.Tool, t.Summary, t.Decision, t.Reason, "[shell " + t.ShellID + "]"}
		if t.Failed {
			details = slices.Insert(details, 2, "failed:", t.Output)
		}
	} else {
		e := *l.change
		number, actor, what = strconv.FormatInt(e.ID, 10), e.Actor, e.Op
		details = []string{logSubject(e), logFields(e.Before, e.After)}
		switch {
		case e.Reason != "":
			what, details = "refused", []string{e.Op, logSubject(e), e.Reason}
		case e.Cause != 0:
			details = append(details, fmt.Sprintf("(with %d)", e.Cause))
			if e.Op == score.EventChange {
				what = "rule"
			}
		case e.Undoes != 0:
			details = append(details, fmt.Sprintf("(of %d)", e.Undoes))
		}
		if e.Rule != "" {
			details = append(details, "["+e.Rule+"]")
		}
	}
	details = slices.DeleteFunc(details, func(s string) bool { return s == "" })
	return term.SafeLine(fmt.Sprintf("%5s  %s  %-10s %-7s %s", number, l.time.Format(time.DateTime), actor, what, strings.Join(details, "  ")))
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
func logFields(before, after score.Object) string {
	if after == nil {
		return ""
	}
	const widest, most = 32, 6
	all := maps.Clone(after)
	maps.Copy(all, before)
	var changes []string
	for _, field := range slices.Sorted(maps.Keys(all)) {
		value, kept := after[field]
		was, _ := store.Encode(before[field])
		now, _ := store.Encode(value)
		switch {
		case field == store.FieldID || field == store.FieldVersion || string(was) == string(now):
		case len(changes) == most:
			return strings.Join(changes, " ") + " …"
		case kept:
			changes = append(changes, ansi.Truncate(field, widest, "…")+"="+ansi.Truncate(string(now), widest, "…"))
		default:
			changes = append(changes, "-"+ansi.Truncate(field, widest, "…"))
		}
	}
	return strings.Join(changes, " ")
}
