package queue

import (
	"flag"
	"fmt"
	"slices"
	"testing"
)

var days = flag.Int("days", 500, "how many bad days to simulate")

// On a bad day tasks are red, hang, conflict and are taken back; checks flake; the target is moved, broken and mended;
// the user's edits are in the way; the network and the settings fail; and the server crashes. The world judges each step.
func TestBadDays(t *testing.T) {
	for seed := range uint64(*days) {
		w := newWorld(t, seed, 1+int(seed%4))
		w.stored, w.settings.Apart = seed%5 == 0, seed%7 == 0
		w.logs, w.flakes = []string{"", "useful", "misleading"}[seed%3], []float64{0, 0, 0.1}[w.random.IntN(3)]
		w.trace = append(w.trace, fmt.Sprint("seed ", seed))
		const day = 100 * length
		for i := range 40 {
			p := &piece{Task: Task{ID: fmt.Sprint("t", i), Weight: 1 + 3*w.random.IntN(2)}, red: w.random.IntN(5) == 0, hangs: w.random.IntN(40) == 0, mends: w.random.IntN(8) == 0}
			if w.random.IntN(3) == 0 {
				p.file = fmt.Sprint("f", w.random.IntN(8))
			}
			w.after(w.random.Int64N(day/4)*(1+int64(seed%3)), func() { w.add(p) })
		}
		for range 25 {
			w.after(w.random.Int64N(day), w.mishap)
		}
		w.after(day, func() {
			w.tip, w.inWay, w.down, w.settings.Problem = w.commit(w.tip, nil, false), "", false, ""
			w.step(Input{})
		})
		w.drain()
	}
}

func (w *world) mishap() {
	switch w.random.IntN(10) {
	case 0, 1:
		w.tip = w.commit(w.tip, nil, w.random.IntN(3) == 0)
	case 2:
		w.crash()
	case 3: // just as the next move begins
		for delay := int64(0); delay < length; delay += 90 {
			w.after(delay, func() {
				if len(w.moving) > 0 && w.random.IntN(2) == 0 {
					w.crash()
					w.down = w.random.IntN(2) == 0
				}
			})
		}
		w.after(3*length, func() { w.down = false })
	case 4:
		w.inWay = fmt.Sprint("f", w.random.IntN(8))
	case 5:
		w.down = true
		w.after(w.random.Int64N(5*length), func() { w.down = false })
	case 6:
		if i := w.random.IntN(len(w.line) + 1); i < len(w.line) && !slices.Contains(w.moving, w.line[i].ID) {
			w.line = slices.Delete(w.line, i, i+1)
			w.step(Input{})
		}
	case 7:
		w.settings.Problem = "not trusted"
		w.step(Input{})
		w.after(length, func() { w.settings.Problem = ""; w.step(Input{Retry: true}) })
	case 8:
		w.settings.Check += "!"
		w.settings.Parallel = 1 + w.random.IntN(4)
		w.step(Input{Retry: true})
	case 9:
		w.step(Input{Retry: true})
	}
}

// stream has 30 tasks finish at random, three in each length of the check. It returns their waits for a verdict,
// and those in a queue that checks one at a time and tries nothing twice, both sorted.
func stream(t *testing.T, seed uint64, oneIn, parallel int, logs string) (ours, serial []float64) {
	w := newWorld(t, seed, parallel)
	w.logs = logs
	var at, free int64
	for i, place := range w.random.Perm(30) {
		at += int64(w.random.ExpFloat64() * length / 3)
		free = max(free, at) + length
		serial = append(serial, float64(free-at))
		w.after(at, func() { w.add(&piece{Task: Task{ID: fmt.Sprint("t", i)}, red: oneIn > 0 && place%oneIn == 0}) })
	}
	w.drain()
	for _, wait := range w.waits {
		ours = append(ours, float64(wait))
	}
	slices.Sort(ours)
	slices.Sort(serial)
	return ours, serial
}

func TestTheWaitInAStream(t *testing.T) {
	for _, c := range []struct {
		oneIn, parallel int
		logs            string
		most            float64
	}{
		{0, 1, "", 0.15},
		{6, 1, "", 0.65}, {6, 1, "useful", 0.3}, {6, 1, "misleading", 0.85},
		{3, 1, "", 1.35}, {3, 1, "useful", 0.9},
		{6, 4, "", 0.25}, {6, 4, "useful", 0.2},
	} {
		const seeds = 60
		var median, mean, longest float64
		for seed := range uint64(seeds) {
			ours, serial := stream(t, seed, c.oneIn, c.parallel, c.logs)
			median += (ours[14] + ours[15]) / (serial[14] + serial[15]) / seeds
			mean += sum(ours) / sum(serial) / seeds
			longest += ours[29] / serial[29] / seeds
		}
		t.Logf("%+v: median %.2f, mean %.2f, longest %.2f x a serial queue", c, median, mean, longest)
		if median > c.most {
			t.Errorf("%+v: the median wait is %.2f x that of a serial queue", c, median)
		}
	}
}

func sum(values []float64) (total float64) {
	for _, value := range values {
		total += value
	}
	return total
}

// burst has a first task land, and then so many finish within a moment.
func burst(t *testing.T, count int, edit func(int, *piece)) *world {
	w := newWorld(t, 1, 1)
	w.add(&piece{Task: Task{ID: "first"}})
	w.drain()
	w.checks = 0
	for i := range count {
		p := &piece{Task: Task{ID: fmt.Sprint("t", i)}}
		edit(i, p)
		w.after(int64(100*i), func() { w.add(p) })
	}
	return w
}

func TestABurstThatPassesTakesOneLengthOfTheCheck(t *testing.T) {
	w := burst(t, 24, func(int, *piece) {})
	if w.run(w.now + length*11/10); len(w.line) > 0 {
		t.Errorf("%d tasks still wait", len(w.line))
	}
}

func TestAHangCostsOneTimeoutAndHoldsUpNobodyForIt(t *testing.T) {
	for place := range 8 {
		w := burst(t, 8, func(i int, p *piece) { p.hangs = i == place })
		w.drain()
		for id, kind := range w.verdicts {
			if hung := id == fmt.Sprint("t", place); hung != (kind == TimedOut) || !hung && w.waits[id] > 25*length {
				t.Errorf("with the hang at %d, %s %s after %d checks' time", place, id, kind, w.waits[id]/length)
			}
		}
		if w.timeouts != 1 {
			t.Errorf("with the hang at %d, there were %d whole timeouts", place, w.timeouts)
		}
	}
}

func TestOnlyTheTaskThatIsInTheWayWaits(t *testing.T) {
	w := burst(t, 6, func(i int, p *piece) { p.file = fmt.Sprint("f", i) })
	w.inWay = "f2"
	if w.run(w.now + 100*length); len(w.line) != 1 || w.line[0].ID != "t2" {
		t.Fatalf("%d tasks wait", len(w.line))
	}
	checks := w.checks
	if w.run(w.now + 100*length); w.checks != checks {
		t.Errorf("it was checked %d times while it could not land", w.checks-checks)
	}
	w.inWay = ""
	if w.run(w.now + 100*length); w.verdicts["t2"] != Landed {
		t.Error("it did not land when the way was clear")
	}
}

func TestASuspectIsNotPassedOverForEver(t *testing.T) {
	w := newWorld(t, 1, 1)
	for i := range 900 { // as many as it can just keep up with
		w.after(int64(i)*length/2, func() { w.add(&piece{Task: Task{ID: fmt.Sprint("t", i)}, red: i%12 == 5}) })
	}
	w.drain()
	for id, wait := range w.waits {
		if wait > 40*length {
			t.Errorf("%s waited for %d checks", id, wait/length)
		}
	}
}
