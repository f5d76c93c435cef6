package queue

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

// length is that of the simulated check.
const length = 60_000

// A piece is a task as it really is, which the machine cannot see.
type piece struct {
	Task
	red, hangs bool
	mends      bool   // a broken target
	file       string // two with the same one conflict
	came       int64
}

// A commit is its parent with one piece, or with someone else's change.
type commit struct {
	parent string
	pieces []*piece // all that it has
	broken bool
}

type happening struct {
	at int64
	do func()
}

// A world is git, the check, the clock and the rules around one machine. It knows the truth, and judges each order and verdict by it.
type world struct {
	t        *testing.T
	random   *rand.Rand
	settings Settings
	logs     string  // what a failure's log names: "useful", "misleading", or nothing
	flakes   float64 // the share of checks that fail for no reason
	stored   bool    // the machine goes through JSON at each step

	machine Machine
	now     int64
	agenda  []happening
	jobs    map[int]Order
	line    []*piece
	moving  []string
	commits map[string]commit
	tip     string
	inWay   string // the file that the user is editing
	down    bool   // no step can be taken

	passed   map[string]bool // by commit
	failed   []failedCheck
	timeouts int // whole ones
	checks   int
	waits    map[string]int64 // by task, until its verdict
	verdicts map[string]Kind
	trace    []string
}

type failedCheck struct {
	pieces   []*piece
	timedOut bool
}

func newWorld(t *testing.T, seed uint64, parallel int) *world {
	return &world{
		t: t, random: rand.New(rand.NewPCG(seed, 1)), settings: Settings{Check: "test", Parallel: parallel}, now: 1,
		jobs: map[int]Order{}, commits: map[string]commit{"root": {}}, tip: "root",
		passed: map[string]bool{}, waits: map[string]int64{}, verdicts: map[string]Kind{},
	}
}

func (w *world) fail(format string, args ...any) {
	w.t.Helper()
	for _, line := range w.trace[max(0, len(w.trace)-25):] {
		w.t.Log(line)
	}
	state, _ := json.Marshal(w.machine)
	w.t.Fatalf(format+"\n%s", append(args, state)...)
}

func (w *world) after(delay int64, do func()) {
	h := happening{w.now + delay, do}
	i, _ := slices.BinarySearchFunc(w.agenda, h.at+1, func(h happening, at int64) int { return cmp.Compare(h.at, at) })
	w.agenda = slices.Insert(w.agenda, i, h)
}

// run goes on until nothing is left to happen, or until a time.
func (w *world) run(until int64) {
	for len(w.agenda) > 0 && w.agenda[0].at <= until {
		h := w.agenda[0]
		w.agenda, w.now = w.agenda[1:], h.at
		h.do()
	}
}

// drain goes on until every task has its verdict.
func (w *world) drain() {
	if w.run(w.now + 1000*length); len(w.line) > 0 {
		w.fail("%d tasks never got a verdict", len(w.line))
	}
}

func (w *world) add(p *piece) {
	p.Commit, p.came = "work-"+p.ID, w.now
	w.line = append(w.line, p)
	w.step(Input{})
}

func (w *world) piece(id string) *piece {
	i := slices.IndexFunc(w.line, func(p *piece) bool { return p.ID == id })
	if i < 0 {
		w.fail("%s is not in line", id)
	}
	return w.line[i]
}

func (w *world) commit(parent string, p *piece, broken bool) string {
	id, c := fmt.Sprint("c", len(w.commits)), commit{parent, w.commits[parent].pieces, broken}
	if p != nil {
		c.pieces = append(slices.Clip(c.pieces), p)
	}
	w.commits[id] = c
	return id
}

func (w *world) has(tip, id string) bool {
	for ; tip != "" && tip != id; tip = w.commits[tip].parent {
	}
	return tip != ""
}

func (w *world) step(in Input) {
	in.Now, in.Settings = w.now, w.settings
	for _, p := range w.line {
		in.Line = append(in.Line, p.Task)
	}
	if w.stored {
		data, _ := json.Marshal(w.machine)
		w.machine = Machine{}
		if err := json.Unmarshal(data, &w.machine); err != nil {
			w.t.Fatal(err)
		}
	}
	a := w.machine.Step(in)
	if w.stored {
		said, _ := json.Marshal([]any{in.Ended, a.Cancel, a.Start, a.Verdicts})
		w.trace = append(w.trace, fmt.Sprint(w.now, " ", string(said)))
	}
	for _, n := range a.Cancel {
		if w.jobs[n].Step == Move {
			w.fail("a move was cancelled")
		}
		delete(w.jobs, n)
	}
	for _, o := range a.Start {
		if !slices.Contains(a.Cancel, o.N) {
			w.start(o)
		}
	}
	for _, v := range a.Verdicts {
		w.judge(v)
	}
	if w.moving = a.Moving; len(w.line) > 0 && len(w.jobs) == 0 && w.settings.Problem == "" {
		w.fail("tasks wait, and nothing runs")
	} else if len(w.line) == 0 && len(w.jobs) > 0 {
		w.fail("a job runs for no task")
	}
}

// finish ends a job after a delay, unless it is cancelled first.
func (w *world) finish(o Order, delay int64, result func() *Result) {
	w.after(delay, func() {
		if _, runs := w.jobs[o.N]; !runs {
			return
		}
		delete(w.jobs, o.N)
		end := Ended{N: o.N, Error: "it is down", Log: fmt.Sprint("log ", o.N)}
		if !w.down || o.Step == Wait {
			end.Error, end.Result = "", result()
		}
		w.step(Input{Ended: &end})
	})
}

func (w *world) start(o Order) {
	for _, other := range w.jobs {
		if o.Step == Check && other.Step == Check && o.Slot == other.Slot || o.Step != Check && o.Step == other.Step {
			w.fail("%v runs beside %v", o, other)
		}
	}
	if w.settings.Problem != "" {
		w.fail("%v was ordered under bad settings", o)
	}
	w.jobs[o.N] = o
	switch o.Step {
	case Merge:
		w.finish(o, 50+int64(10*len(o.Parts)), func() *Result { return w.merge(o) })
	case Check:
		w.check(o)
	case Move:
		if w.settings.Apart || w.settings.Check != "" && !w.passed[o.Head] || !w.has(o.Head, o.Tip) {
			w.fail("the target is to move to %s, which has not passed on %s", o.Head, o.Tip)
		}
		w.finish(o, 100, func() *Result { return w.move(o) })
	case Wait:
		w.finish(o, cmp.Or(o.Pause, 5*length), func() *Result { return &Result{Tip: w.tip} })
	}
}

func (w *world) merge(o Order) *Result {
	result, head := &Result{Tip: w.tip, Fingerprint: "edits " + w.inWay}, cmp.Or(o.Onto, w.tip)
	for _, part := range o.Parts {
		var outcome Outcome
		p := w.piece(part.ID)
		clashes := func(other *piece) bool { return p.file != "" && other.file == p.file }
		switch {
		case part.Sent != "" && w.has(w.tip, part.Sent):
			outcome.Landed = true
		case slices.ContainsFunc(w.commits[w.tip].pieces, clashes):
			outcome.Conflicts = []string{p.file}
		case slices.ContainsFunc(w.commits[head].pieces, clashes):
		case part.Careful && p.file != "" && p.file == w.inWay:
			outcome.InTheWay = p.file
		default:
			head = w.commit(head, p, w.commits[head].broken && !p.mends)
			outcome.Merged = head
		}
		result.Outcomes = append(result.Outcomes, outcome)
	}
	return result
}

func (w *world) check(o Order) {
	w.checks++
	c := w.commits[o.Head]
	own := c.pieces[len(w.commits[o.Tip].pieces):]
	if len(own) != len(o.Parts) || o.Slot >= max(1, w.machine.Settings.Parallel) {
		w.fail("%v is not what it says", o)
	}
	result := &Result{Passed: !c.broken && w.random.Float64() >= w.flakes, Took: length - 1000 + w.random.Int64N(2000)}
	for _, p := range own {
		result.Passed = result.Passed && !p.red && !p.hangs
		if p.hangs {
			result.TimedOut, result.Took = true, cmp.Or(o.Limit, 30*length)
		}
		if w.logs == "useful" && p.red || w.logs == "misleading" && w.random.IntN(4) == 0 {
			result.Named = append(result.Named, p.ID)
		}
	}
	w.finish(o, result.Took, func() *Result {
		if result.Passed {
			w.passed[o.Head] = true
		} else if !result.TimedOut || o.Limit == 0 {
			w.failed = append(w.failed, failedCheck{c.pieces, result.TimedOut})
		}
		if result.TimedOut && o.Limit == 0 {
			w.timeouts++
		}
		return result
	})
}

func (w *world) move(o Order) *Result {
	if w.has(w.tip, o.Head) || w.tip != o.Tip {
		return &Result{Landed: w.has(w.tip, o.Head)}
	}
	for _, part := range o.Parts {
		if file := w.piece(part.ID).file; file != "" && file == w.inWay {
			return &Result{InTheWay: map[string]string{part.ID: file}, Fingerprint: "edits " + file}
		}
	}
	w.tip = o.Head
	return &Result{Landed: true}
}

// crash cuts every job off. A move may have gone through.
func (w *world) crash() {
	for _, n := range slices.Sorted(maps.Keys(w.jobs)) {
		if o, runs := w.jobs[n]; runs {
			if delete(w.jobs, n); o.Step == Move && w.random.IntN(2) == 0 {
				w.move(o)
			}
			w.step(Input{Ended: &Ended{N: n}})
		}
	}
}

func (w *world) judge(v Verdict) {
	p := w.piece(v.ID)
	w.line = slices.DeleteFunc(w.line, func(other *piece) bool { return other == p })
	w.waits[p.ID], w.verdicts[p.ID] = w.now-p.came, v.Kind
	times := 0
	for _, other := range w.commits[w.tip].pieces {
		if other == p {
			times++
		}
	}
	if want := map[bool]int{true: 1}[v.Kind == Landed]; times != want {
		w.fail("%v, but the target has it %d times", v, times)
	}
	switch v.Kind {
	case Landed, Passed:
		pieces := w.commits[v.Commit].pieces
		if pieces[len(pieces)-1] != p || v.Kind == Landed && !w.has(w.tip, v.Commit) || v.Kind == Passed && (!w.passed[v.Commit] || w.commits[v.Commit].parent != v.Tip) {
			w.fail("%v names the wrong commit", v)
		}
	case Failed, TimedOut:
		w.judgeBlame(v, p)
	}
}

// judgeBlame wants a failure of just the piece on top of pieces that have passed, and a second unless that was a timeout.
func (w *world) judgeBlame(v Verdict, p *piece) {
	failures, proved := 0, false
	for _, f := range w.failed {
		if !slices.Contains(f.pieces, p) {
			continue
		}
		failures++
		for id := range w.passed {
			good := w.commits[id].pieces
			proved = proved || f.timedOut == (v.Kind == TimedOut) && len(good) == len(f.pieces)-1 &&
				!slices.ContainsFunc(f.pieces, func(other *piece) bool { return slices.Contains(good, other) == (other == p) })
		}
	}
	if !proved || v.Kind == Failed && failures < 2 || v.Log == "" || w.flakes == 0 && !p.red && !p.hangs {
		w.fail("%v after %d failures; proved: %v", v, failures, proved)
	}
}
