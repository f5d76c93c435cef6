package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/kballard/go-shellquote"
)

func init() { suites["files"] = benchFiles }

// filledBody is what the peers hold for each task that Ragtime is filled with.
const filledBody = `{"id":"task-000000","state":"pending","title":"Implement login page","updated_at":1800000000000}` + "\n"

const taskBody = `{"title": "Implement login page", "priority": "high"}`

// fileOps take a task through its life, in this order.
var fileOps = []struct {
	name string
	do   func(inbox, pending string) error
}{
	{"create", func(inbox, _ string) error { return os.WriteFile(inbox, []byte(taskBody+"\n"), 0o600) }},
	{"read", func(inbox, _ string) error {
		data, err := os.ReadFile(inbox)
		if err == nil && !bytes.Contains(data, []byte("login page")) {
			return fmt.Errorf("%s reads %q", inbox, data)
		}
		return err
	}},
	{"move", syscall.Rename},
	{"delete", func(_, pending string) error { return syscall.Unlink(pending) }},
}

// fileBench takes turns between its trees, so that a busy moment falls on all alike.
type fileBench struct {
	*bench
	rounds int
	trees  []fileTree
	err    error // the first; it makes the rest do nothing
}

func benchFiles(b *bench) error {
	f := &fileBench{bench: b, rounds: 15}
	many := 100_000
	if b.quick {
		f.rounds, many = 5, 20_000
	}
	f.besidePeers()
	f.atScale(many)
	f.rounds = 5 // a listing is thousands of operations
	for _, tasks := range []int{many / 200, many / 20} {
		f.listings(tasks)
	}
	for _, tree := range f.trees {
		f.err = errors.Join(f.err, tree.close())
	}
	return f.err
}

func (f *fileBench) keep(tree fileTree, err error) string {
	if f.err = errors.Join(f.err, err); err == nil {
		f.trees = append(f.trees, tree)
	}
	return tree.dir
}

func (f *fileBench) print(r result) {
	if f.err == nil {
		r.print()
	}
}

// printOps prints a row for each operation, whose name goes before row.what.
func (f *fileBench) printOps(ours, peer []float64, row result) {
	for i, op := range fileOps {
		r := row
		r.what, r.unit, r.ours, r.peer = op.name+row.what, "µs", ours[i], peer[i]
		f.print(r)
	}
}

func (f *fileBench) besidePeers() {
	ours, empty, plain := f.keep(ragtimeTree(f.bench, 0, false)), f.keep(emptyFUSETree(f.bench, 0)), f.keep(plainTree(f.bench, 0))
	withReady := f.keep(ragtimeTree(f.bench, 0, false))
	if f.err == nil {
		_, f.err = os.ReadDir(filepath.Join(withReady, "..", "ready"))
	}
	times := f.timeOps(ours, empty, plain, withReady)
	f.printOps(times[0], times[1], result{peerName: "empty FUSE server", atMost: 2.2})
	f.printOps(times[0], times[2], result{peerName: "plain folder, no fsync"})
	f.printOps(times[3], times[1], result{what: ", once ready/ has an index too", peerName: "empty FUSE server", atMost: 2.2})
	const turns = 20
	loop := f.timeScript(fmt.Sprintf(`for i in {1..%d}; do
		echo '%s' > inbox/$i.json; mv inbox/$i.json pending/; cat pending/$i.json; rm pending/$i.json
	done`, turns, taskBody), 0, ours, plain)
	f.print(result{
		what: "shell loop of echo, mv, cat and rm", unit: "ms",
		ours: loop[0] / turns, peerName: "plain folder", peer: loop[1] / turns, atMost: 2,
	})
}

func (f *fileBench) atScale(many int) {
	if f.err != nil {
		return
	}
	large, small := f.keep(ragtimeTree(f.bench, many, true)), f.keep(ragtimeTree(f.bench, 1000, true))
	times := f.timeOps(large, small)
	f.printOps(times[0], times[1], result{what: fmt.Sprintf(" among %d records, UI attached", many), peerName: "among 1000", atMost: 1.3})
	ls := f.timeScript("ls pending", many, large, f.keep(plainTree(f.bench, many)))
	f.print(result{what: fmt.Sprintf("`ls` of %d records", many), unit: "ms", ours: ls[0], peerName: "plain folder", peer: ls[1], atMost: 3})
}

// listings reads every one of so many tasks, through the mount and through rt.
func (f *fileBench) listings(tasks int) {
	if f.err != nil {
		return
	}
	ours, empty, plain := f.keep(ragtimeTree(f.bench, tasks, false)), f.keep(emptyFUSETree(f.bench, tasks)), f.keep(plainTree(f.bench, tasks))
	for _, script := range []string{"ls -l pending", "grep -r login pending"} {
		times := f.timeScript(script, tasks, ours, empty)
		f.print(result{what: fmt.Sprintf("`%s`, %d records", script, tasks), unit: "ms", ours: times[0], peerName: "empty FUSE server", peer: times[1], atMost: 2.2})
	}
	// Each tree has the one script, so that they take turns.
	home := filepath.Dir(filepath.Dir(ours))
	script := fmt.Sprintf(`if [ "$0" = %s ]; then exec %s; fi; exec cat pending/*`, shellquote.Join(ours), shellquote.Join(f.rt, "--home", home, "task", "list"))
	times := f.timeScript(script, tasks, ours, plain)
	f.print(result{what: fmt.Sprintf("`rt task list`, %d tasks", tasks), unit: "ms", ours: times[0], peerName: "`cat` of as many plain files", peer: times[1], atMost: 1})
}

// timeOps returns, for each tree and operation, the microseconds that it takes:
// the mean over a batch, so that checkpoints count, and the median over rounds.
func (f *fileBench) timeOps(dirs ...string) [][]float64 {
	const batch = 200
	samples := make([][]float64, len(dirs)*len(fileOps))
	for range f.rounds {
		for d, dir := range dirs {
			for o, op := range fileOps {
				start := time.Now()
				for n := 0; n < batch && f.err == nil; n++ {
					name := filledName(n*5) + "-new.json" // spread among the others
					f.err = op.do(filepath.Join(dir, "inbox", name), filepath.Join(dir, "pending", name))
				}
				i := d*len(fileOps) + o
				samples[i] = append(samples[i], time.Since(start).Seconds()*1e6/batch)
			}
		}
	}
	times := make([][]float64, len(dirs))
	for i, s := range samples {
		times[i/len(fileOps)] = append(times[i/len(fileOps)], median(s))
	}
	return times
}

// timeScript returns the median milliseconds of a script in each tree. It must
// print at least so many lines.
func (f *fileBench) timeScript(script string, lines int, dirs ...string) []float64 {
	samples := make([][]float64, len(dirs))
	for range f.rounds {
		for d, dir := range dirs {
			start := time.Now()
			if f.err == nil {
				var out []byte
				out, f.err = exec.Command("env", "LC_ALL=C", "bash", "-ec", `cd "$0"; `+script, dir).Output()
				if n := bytes.Count(out, []byte("\n")); f.err == nil && n < lines {
					f.err = fmt.Errorf("%q printed %d lines in %s", script, n, dir)
				}
			}
			samples[d] = append(samples[d], time.Since(start).Seconds()*1e3)
		}
	}
	times := make([]float64, len(dirs))
	for d, s := range samples {
		times[d] = median(s)
	}
	return times
}
