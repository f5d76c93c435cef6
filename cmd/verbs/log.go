package verbs

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"ragtime/cmd/command"
	"ragtime/mux/trace"
	"ragtime/score"
)

type logArgs struct {
	Path    string `arg:"PATH" optional:"true" complete:"path"`
	Agent   string `flag:"agent" value:"NAME" complete:"session" help:"only this session's changes, with its hook events and tool calls"`
	Refused bool   `flag:"refused" help:"only refusals"`
	Since   string `flag:"since" value:"WHEN" help:"only from then on: 10m, 2h, 3d, 14:30, 2027-01-31 or both"`
	Follow  bool   `flag:"follow" short:"f" help:"go on printing; with --json, an object a line"`
	Limit   int    `flag:"limit" short:"n" default:"200" help:"show only this many of the latest changes, or all with 0"`
	All     bool   `flag:"all" help:"also the built-in rules' names and bookkeeping, which --json always has"`
	command.Query
}

func init() {
	declare(command.Spec{
		Name: "log", Summary: "Show who changed what, through which rule, and each refusal", Starts: true,
		Help: "PATH is a directory, or a record, which is followed through its moves. With --json, each change has the body before and after.",
	}, func(call *command.Call, args logArgs) error { return showLog(call, logPlace{Args: args}) })
	declare(command.Spec{Name: "log-follow", Summary: "Go on with the last server's rt log --follow", Hidden: true, Repeats: true}, followLog)
}

// logPlace is how far a log has been shown.
type logPlace struct {
	Args  logArgs
	After int64     // in history
	Seen  time.Time // in the trace
}

type followLogArgs struct {
	Place string `arg:"PLACE"`
}

func followLog(call *command.Call, args followLogArgs) error {
	var place logPlace
	if err := json.Unmarshal([]byte(args.Place), &place); err != nil {
		return err
	}
	place.Args.Limit = 0
	return showLog(call, place)
}

// logLine is an entry of history, or of a session's trace.
type logLine struct {
	time   time.Time
	change *score.Entry
	step   *trace.Step
}

func (l logLine) value() any {
	if l.change != nil {
		return l.change
	}
	return l.step.Entry
}

// logReader shows what is new each time that it is asked.
type logReader struct {
	call   *command.Call
	query  score.HistoryQuery
	traced string    // the session whose trace is shown
	seen   time.Time // of its trace
	// read counts the entries of history so far, and shown those that made a line.
	read, shown int
	all         bool // bookkeeping too, and each hook event by itself
}

func showLog(call *command.Call, from logPlace) error {
	args := from.Args
	if args.Limit < 0 {
		return command.Usagef("--limit cannot be negative")
	}
	changed, unwatch := treeChanges(call)
	defer unwatch()
	reader, err := newLogReader(call, args)
	if err != nil {
		return err
	}
	if reader.query.After = from.After; !from.Seen.IsZero() {
		reader.seen = from.Seen
	}
	out := bufio.NewWriter(call.Stdout)
	list := command.JSONList{Out: out}
	show := func(line logLine) error { _, err := fmt.Fprintln(out, line.text(args.All)); return err }
	if args.JSON && args.Follow {
		show = func(line logLine) error { return command.NewEncoder(out).Encode(line.value()) }
	} else if args.JSON {
		show = func(line logLine) error { return list.Add(line.value()) }
	}
	cut, err := reader.latest(args.Limit, show)
	for err == nil && args.Follow {
		if err := out.Flush(); err != nil {
			return err
		}
		place, _ := json.Marshal(logPlace{args, reader.query.After, reader.seen}) // plain fields cannot fail
		call.ResumeWith("log-follow", string(place))
		select {
		case <-changed:
		case <-call.Context.Done():
			return nil
		}
		err = reader.next(0, show)
	}
	if err == nil && args.JSON {
		err = list.Close()
	}
	if err = errors.Join(err, out.Flush()); err == nil && cut {
		fmt.Fprintf(call.Stderr, "These are the latest %d; --limit 0 shows all.\n", args.Limit)
	}
	return err
}

// parseSince reads a length of time before now, or a date, a time of day or both.
func parseSince(text string, now time.Time) (time.Time, error) {
	if number, ok := strings.CutSuffix(text, "d"); ok {
		if days, err := strconv.ParseUint(number, 10, 16); err == nil {
			return now.AddDate(0, 0, -int(days)), nil
		}
	}
	if ago, err := time.ParseDuration(text); err == nil && ago >= 0 {
		return now.Add(-ago), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateTime, "2006-01-02T15:04:05", "2006-01-02 15:04", "2006-01-02T15:04", time.DateOnly} {
		if then, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return then, nil
		}
		if then, err := time.ParseInLocation(layout, now.Format(time.DateOnly+" ")+text, now.Location()); err == nil {
			if then.After(now) {
				then = then.AddDate(0, 0, -1)
			}
			return then, nil
		}
	}
	return now, command.Usagef("--since %q: give a length of time such as 10m, 2h or 3d, a time such as 14:30, or a date such as 2027-01-31", text)
}

func newLogReader(call *command.Call, args logArgs) (*logReader, error) {
	s := call.App.Score
	r := &logReader{call: call, query: score.HistoryQuery{Actor: args.Agent, Refusals: args.Refused}, all: args.All || args.JSON}
	if args.Since != "" {
		since, err := parseSince(args.Since, time.Now())
		if err != nil {
			return nil, err
		}
		r.query.Since, r.seen = since, since.Add(-1)
	}
	if args.Path != "" {
		path := treePath(call, args.Path)
		var isRecord bool
		if r.query.Key, isRecord = s.KeyAt(path); !isRecord {
			r.query.Under = path
			if _, err := s.Stat(path); err != nil && r.isEmpty(score.HistoryQuery{Under: path}) {
				return nil, err
			}
		}
	}
	if args.Agent == "" || args.Agent == score.Human {
		return r, nil
	}
	session, err := call.App.Agents.Find(args.Agent)
	switch {
	case err != nil && r.isEmpty(score.HistoryQuery{Actor: args.Agent}):
		return nil, err
	case err != nil: // history outlives a session
		return r, nil
	}
	if r.query.Actor = session.Name; args.Path == "" && !args.Refused {
		r.traced = session.ShellID
	}
	return r, nil
}

func (r *logReader) isEmpty(q score.HistoryQuery) bool {
	q.Limit = 1
	entries, err := r.call.App.Score.History(q)
	return err == nil && len(entries) == 0
}

// latest shows the last so many lines, or with 0 all, and reports whether there are earlier ones.
func (r *logReader) latest(limit int, show func(logLine) error) (cut bool, err error) {
	if limit == 0 {
		return false, r.next(0, show)
	}
	// Lines can be large, so they are counted in a pass of their own, and not held.
	// As some entries make no line, it reads further back until it has enough lines or all the entries.
	surplus, entries := 0, limit+1
	for ; ; entries *= 4 {
		counter := *r
		surplus = -limit
		if err := counter.next(entries, func(logLine) error { surplus++; return nil }); err != nil {
			return false, err
		}
		if counter.shown > limit || counter.read < entries {
			break
		}
	}
	cut = surplus > 0
	return cut, r.next(entries, func(line logLine) error {
		if surplus--; surplus >= 0 {
			return nil
		}
		return show(line)
	})
}

// nextTraced returns what is new in the trace.
func (r *logReader) nextTraced() (lines []logLine) {
	if r.traced == "" {
		return nil
	}
	const wholeTrace = 1 << 30
	entries := slices.DeleteFunc(r.call.App.Agents.Trace(r.traced, wholeTrace), func(e trace.Entry) bool { return !e.Time.After(r.seen) })
	for _, e := range entries {
		if r.seen = e.Time; r.all {
			lines = append(lines, logLine{time: e.Time, step: &trace.Step{Entry: e}})
		}
	}
	if !r.all {
		for _, step := range trace.Steps(entries) {
			lines = append(lines, logLine{time: step.Time, step: &step})
		}
	}
	return lines
}

// next shows what is new, in order of time, with no more than limit entries of history.
func (r *logReader) next(limit int, show func(logLine) error) error {
	traced := r.nextTraced()
	q := r.query
	q.Limit = limit
	for e, err := range r.call.App.Score.Entries(q) {
		for ; err == nil && len(traced) > 0 && traced[0].time.Before(e.Time); traced = traced[1:] {
			err = show(traced[0])
		}
		if err == nil {
			r.query.After, r.read = e.ID, r.read+1
		}
		if err == nil && (r.all || !isBookkeeping(e)) {
			r.shown, err = r.shown+1, show(logLine{time: e.Time, change: &e})
		}
		if err != nil {
			return err
		}
	}
	for _, line := range traced {
		if err := show(line); err != nil {
			return err
		}
	}
	return nil
}
