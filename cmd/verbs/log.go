package verbs

import (
	"bufio"
	"fmt"
	"slices"
	"strings"
	"time"

	"ragtime/cmd/command"
	"ragtime/mux/agent"
	"ragtime/score"
)

type logArgs struct {
	Path    string `arg:"PATH" optional:"true" complete:"path"`
	Agent   string `flag:"agent" value:"NAME" complete:"session" help:"only this session's changes, with its hook events and tool calls"`
	Refused bool   `flag:"refused" help:"only refusals"`
	Follow  bool   `flag:"follow" short:"f" help:"go on printing; with --json, an object a line"`
	Limit   int    `flag:"limit" short:"n" default:"200" help:"the latest so many; 0 for all"`
	command.Query
}

func init() {
	declare(command.Spec{
		Name: "log", Summary: "Show who changed what, through which rule, and each refusal", Starts: true,
		Help: "PATH is a directory, or a record, which is followed through its moves. With --json, each change has the body before and after.",
	}, showLog)
}

// logLine is an entry of history, or of a session's trace.
type logLine struct {
	time   time.Time
	change *score.Entry
	trace  *agent.TraceEntry
}

func (l logLine) value() any {
	if l.change != nil {
		return l.change
	}
	return l.trace
}

// logReader returns what is new each time that it is asked.
type logReader struct {
	call   *command.Call
	query  score.HistoryQuery
	traced string    // the session whose trace is shown
	seen   time.Time // of its trace
}

func showLog(call *command.Call, args logArgs) error {
	if args.Limit < 0 {
		return command.Usagef("--limit cannot be negative")
	}
	changed, unwatch := treeChanges(call)
	defer unwatch()
	reader, err := newLogReader(call, args)
	if err != nil {
		return err
	}
	lines, err := reader.next(args.Limit)
	if err != nil {
		return err
	}
	if args.Limit > 0 && len(lines) > args.Limit {
		lines = lines[len(lines)-args.Limit:]
		if !args.Follow {
			fmt.Fprintf(call.Stderr, "These are the latest %d; --limit 0 shows all.\n", args.Limit)
		}
	}
	if args.JSON && !args.Follow {
		values := make([]any, len(lines))
		for i, line := range lines {
			values[i] = line.value()
		}
		return call.PrintJSON(values)
	}
	for {
		if err := printLog(call, lines, args.JSON); err != nil || !args.Follow {
			return err
		}
		select {
		case <-changed:
		case <-call.Context.Done():
			return nil
		}
		if lines, err = reader.next(0); err != nil {
			return err
		}
	}
}

func newLogReader(call *command.Call, args logArgs) (*logReader, error) {
	s := call.App.Score
	r := &logReader{call: call, query: score.HistoryQuery{Actor: args.Agent, Refusals: args.Refused}}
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
	var names []string
	for _, session := range call.App.Agents.List() {
		names = append(names, session.Name)
		if session.Name == args.Agent || session.ShellID == args.Agent {
			r.query.Actor = session.Name
		}
	}
	if !slices.Contains(names, r.query.Actor) && r.isEmpty(score.HistoryQuery{Actor: args.Agent}) {
		return nil, fmt.Errorf("no session is called %q; there are: %s", args.Agent, strings.Join(append(names, score.Human), ", "))
	}
	if args.Path == "" && !args.Refused {
		r.traced = r.query.Actor
	}
	return r, nil
}

func (r *logReader) isEmpty(q score.HistoryQuery) bool {
	q.Limit = 1
	entries, err := r.call.App.Score.History(q)
	return err == nil && len(entries) == 0
}

// next returns more than limit lines if there are more.
func (r *logReader) next(limit int) (lines []logLine, err error) {
	q := r.query
	if limit > 0 {
		q.Limit = limit + 1
	}
	entries, err := r.call.App.Score.History(q)
	for _, e := range entries {
		lines = append(lines, logLine{time: e.Time, change: &e})
		r.query.After = e.ID
	}
	if r.traced == "" {
		return lines, err
	}
	const wholeTrace = 1 << 30
	seen := r.seen
	for _, e := range r.call.App.Agents.Trace(r.traced, wholeTrace) {
		if e.Time.After(seen) {
			lines = append(lines, logLine{time: e.Time, trace: &e})
			r.seen = e.Time
		}
	}
	slices.SortStableFunc(lines, func(a, b logLine) int { return a.time.Compare(b.time) })
	return lines, err
}

func printLog(call *command.Call, lines []logLine, asJSON bool) error {
	out := bufio.NewWriter(call.Stdout)
	encoder := command.NewEncoder(out)
	for _, line := range lines {
		if !asJSON {
			fmt.Fprintln(out, line.text())
		} else if err := encoder.Encode(line.value()); err != nil {
			return err
		}
	}
	return out.Flush()
}
