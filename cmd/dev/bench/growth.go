package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"ragtime/cmd/home"
)

func init() { suites["growth"] = benchGrowth }

// A step on one thing must cost about the same in a home that is ten times as full, and one on all things at most ten times as much.
const onOne, onAll = 1.5, 10

// A step is a command line of rt's or, after >, a record to write through the mount. # stands for the round.
type step struct {
	line   string
	atMost float64
}

var steps = []step{
	{"status", onOne},
	{"> messages/human/inbox/new#.json", onOne},
	{"> messages/s0/inbox/new#.json", onOne},
	{"> tasks/pending/need#.json", onOne},
	{"> tasks/pending/free#.json", onOne},
	{"send s0 hello", onOne},
	{"task add Title --id t#", onOne},
	{"task comment t# Text", onOne},
	{"task show t#", onOne},
	{"task move t# pending", onOne},
	{"undo", onOne},
	{"task next", onOne},
	{"task import plan#.md", onOne},
	{"fs cat tasks/pending/free#.json", onOne},
	{"fs mv tasks/pending/free#.json tasks/done", onOne},
	{"fs rm tasks/done/free#.json", onOne},
	{"rules list", onOne},
	{"log tasks/inbox/t#.json", onOne},
	{"sh new --name n# -- cat", onOne},
	{"sh send n# x", onOne},
	{"sh capture n#", onOne},
	{"tmux send-keys -t n# x", onOne},
	{"tmux new-session -d -s w# cat", onOne},
	{"tmux kill-session -t w#", onOne},
	{"sh kill n#", onOne},
	{"log", onOne},
	{"sh list", onAll},
	{"tmux list-panes -a", onAll},
	{"window list", onAll},
	{"needs", onAll},
	{"task list", onAll},
	{"task list --json", onAll},
	{"fs ls tasks/pending", onAll},
	{"log -n 0", onAll},
	{"backup copy#.db", onAll},
}

// benchGrowth times each step in a usual home, and in turn in one with ten times the tasks, needs, unread mail and panes.
func benchGrowth(b *bench) (err error) {
	records, panes, rounds := 500, 20, 21
	if b.quick {
		records, panes, rounds = 50, 3, 3
	}
	var homes []agentBench
	for _, times := range []int{10, 1} {
		own := *b
		own.dir = filepath.Join(b.dir, strconv.Itoa(times))
		a := agentBench{&own, filepath.Join(own.dir, "home")}
		defer func() { _ = a.command(b.rt, "stop").Run() }()
		if err := a.fill(times*records, times*panes, rounds); err != nil {
			return err
		}
		homes = append(homes, a)
	}
	samples := make([][2][]float64, len(steps))
	for round := range rounds {
		for s, step := range steps {
			for _, h := range []int{round % 2, 1 - round%2} { // the first pays for what the last step left to do
				took, err := timed(func() error { return homes[h].do(step.line, round) })
				if err != nil {
					return err
				}
				samples[s][h] = append(samples[s][h], inMilliseconds(took))
			}
		}
	}
	for s, step := range steps {
		what := "`rt " + step.line + "`"
		if path, ok := strings.CutPrefix(step.line, "> "); ok {
			what = "a write of `" + path + "`"
		}
		result{
			what: fmt.Sprintf("%s, %d records and %d panes", strings.ReplaceAll(what, "#", ""), 10*records, 10*panes), unit: "ms",
			ours: median(samples[s][0]), peerName: "a tenth of each,", peer: median(samples[s][1]), atMost: step.atMost,
		}.print()
	}
	return nil
}

func (a agentBench) do(line string, round int) error {
	line = strings.ReplaceAll(line, "#", strconv.Itoa(round))
	if path, ok := strings.CutPrefix(line, "> "); ok {
		return a.write(path, []byte(`{"text": "hello"}`))
	}
	if out, err := a.command(a.rt, strings.Fields(line)...).CombinedOutput(); err != nil {
		return fmt.Errorf("rt %s: %w: %s", line, err, out)
	}
	return nil
}

func (a agentBench) write(path string, body []byte) error {
	return os.WriteFile(filepath.Join(home.Home(a.home).Mount(), path), body, 0o600)
}

// fill starts a server with so many each of tasks, messages to the human, messages to a session, and needs of one task.
func (a agentBench) fill(records, panes, plans int) error {
	err := errors.Join(os.MkdirAll(a.home, 0o700), fillTasks(home.Home(a.home), records), a.do("mount", 0))
	for n := 0; n < panes && err == nil; n++ {
		err = a.do("sh new --name s# -- cat", n)
	}
	var sink plannedTask
	for n := 0; n < records && err == nil; n++ {
		err = errors.Join(a.do("> messages/human/inbox/m#.json", n), a.do("> messages/s0/inbox/m#.json", n))
		sink.Needs = append(sink.Needs, fmt.Sprint("need", n))
	}
	for n := range plans {
		plan := fmt.Sprintf("- [ ] Design part %d\n- [ ] Build part %[1]d\n- [ ] Test part %[1]d\n", n)
		err = errors.Join(err, os.WriteFile(filepath.Join(a.dir, fmt.Sprintf("plan%d.md", n)), []byte(plan), 0o600))
	}
	body, _ := json.Marshal(sink) // strings cannot fail
	return errors.Join(err, a.write("tasks/pending/sink.json", body))
}
