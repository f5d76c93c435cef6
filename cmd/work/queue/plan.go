package queue

import (
	"cmp"
	"slices"
)

// This file gives the orders.

const (
	shortestPause, longestPause = 10_000, 600_000
	// A batch is split when its check has taken so many times its usual length, and ten seconds.
	overdue = 4
	// A check starts again to take in new tasks, until this part of its usual length has gone by.
	young = 16
)

// plan starts what can be. Checks run side by side, but git takes one step at a time.
func (m *Machine) plan() {
	for more := true; more; {
		more = len(m.Line) > 0 && m.Settings.Problem == "" && !m.isStalled() && m.runAt(moving) == nil && m.next()
	}
	if len(m.Line) == 0 {
		m.drop(func(*run) bool { return true })
		m.Trouble, m.Pause = nil, 0
	}
}

func (m *Machine) isStalled() bool { return m.Trouble != nil && m.Trouble.Stalled }

func (m *Machine) isParked(r *run) bool {
	return slices.ContainsFunc(r.Tasks, func(id string) bool { return m.entry(id).Parked })
}

// next does one thing, and reports whether there was any to do.
func (m *Machine) next() bool {
	if m.runAt(merging) != nil {
		return false
	}
	for _, r := range slices.Backward(m.Runs) {
		if r.Stage == passed && !m.isParked(r) {
			m.deliver(r)
			return true
		}
	}
	slot, found := m.freeSlot()
	if !found {
		last := m.Runs[len(m.Runs)-1]
		return last.Stage == checking && m.now-last.Began < m.History.Usual/young && m.grow(last)
	}
	r := &run{Slot: slot, Tip: m.tipToCheck()}
	if r.Tip != "" {
		m.Runs = append(m.Runs, r)
		m.startCheck(r)
		return true
	}
	if r.Tasks = m.chooser().choose(); len(r.Tasks) == 0 {
		return false
	}
	for _, stem := range m.Runs { // on its very commits, so that both can land
		if n := len(stem.Tasks); stem.Tip == m.Target.Tip && n > len(r.Commits) && n < len(r.Tasks) && slices.Equal(stem.Tasks, r.Tasks[:n]) {
			r.Tip, r.Commits = stem.Tip, slices.Clone(stem.Commits)
		}
	}
	m.Runs = append(m.Runs, r)
	m.startMerge(r)
	return true
}

func (m *Machine) freeSlot() (slot int, found bool) {
	for slot := range m.Settings.Parallel {
		if !slices.ContainsFunc(m.Runs, func(r *run) bool { return r.Slot == slot && r.Stage == checking }) {
			return slot, true
		}
	}
	return 0, false
}

// shortestWith returns the run with the fewest tasks that has this one, or nil.
func (m *Machine) shortestWith(id string) (shortest *run) {
	for _, r := range m.Runs {
		if slices.Contains(r.Tasks, id) && (shortest == nil || len(r.Tasks) < len(shortest.Tasks)) {
			shortest = r
		}
	}
	return shortest
}

// grow adds to a run the tasks that have come since it began, since a merge is quick and a check is slow.
func (m *Machine) grow(r *run) bool {
	tasks := m.chooser().grown(r)
	if len(tasks) == len(r.Tasks) {
		return false
	}
	m.cancel(r.Order)
	r.Tasks = tasks
	m.startMerge(r)
	return true
}

func (m *Machine) parts(r *run) (parts []Part) {
	for i, id := range r.Tasks {
		e := m.entry(id)
		part := Part{Task: e.Task, Sent: e.Sent, Careful: e.InTheWay != ""}
		if i < len(r.Commits) {
			part.Merged = r.Commits[i]
		}
		parts = append(parts, part)
	}
	return parts
}

func (m *Machine) startMerge(r *run) {
	r.Stage = merging
	r.Order = m.order(Order{Step: Merge, Tip: r.Tip, Onto: r.head(), Parts: m.parts(r)[len(r.Commits):]})
}

func (m *Machine) startCheck(r *run) {
	o := Order{Step: Check, Tip: r.Tip, Head: r.head(), Parts: m.parts(r), Slot: r.Slot, Fresh: slices.Contains(m.Target.Stale, r.Slot)}
	// One of several that hung together is cut short too. If it is the cause, it has the whole timeout later.
	probe := len(r.Tasks) == 1 && !m.isSlow(m.entry(r.Tasks[0])) &&
		slices.ContainsFunc(m.Failures, func(f failure) bool { return f.Hang && slices.Contains(f.Tasks, r.Tasks[0]) })
	if r.Cut = m.History.Usual > 0 && (len(r.Tasks) > 1 || probe); r.Cut {
		o.Limit = overdue*m.History.Usual + 10_000
	}
	r.Stage, r.Began = checking, m.now
	r.Order = m.order(o)
}

// deliver moves the target to a run that has passed, or hands its task on.
func (m *Machine) deliver(r *run) {
	if m.Settings.Apart {
		id := r.Tasks[0]
		flaky := slices.ContainsFunc(m.Failures, func(f failure) bool { return f.Tip == r.Tip && f.Tasks[0] == id })
		m.judge(Verdict{ID: id, Kind: Passed, Tip: r.Tip, Commit: r.head(), Flaky: flaky, Unchecked: m.Settings.Check == ""})
		return
	}
	for i, id := range r.Tasks {
		m.entry(id).Sent = r.Commits[i]
	}
	r.Stage = moving
	r.Order = m.order(Order{Step: Move, Tip: r.Tip, Head: r.head(), Parts: m.parts(r)})
}

// wait keeps one job watching for the end of whatever holds tasks up.
func (m *Machine) wait() {
	var want *Order
	switch {
	case m.Settings.Problem != "" || len(m.Line) == 0:
	case m.isStalled() && m.Way.Fingerprint == "":
		want = &Order{Pause: m.Pause}
	case m.isStalled() || slices.ContainsFunc(m.Line, func(e *entry) bool { return e.Parked }):
		want = &Order{Tip: m.Target.Tip, Head: m.Way.Head, Fingerprint: m.Way.Fingerprint, Pause: max(m.Pause, shortestPause)}
	case m.Target.Broken != "":
		want = &Order{Tip: m.Target.Tip}
	}
	if old := m.Wait; old != nil {
		if want != nil && want.Tip == old.Tip && want.Fingerprint == old.Fingerprint && (want.Pause == 0) == (old.Pause == 0) {
			return
		}
		m.cancel(old.N)
	}
	if m.Wait = want; want != nil {
		want.Step = Wait
		want.N = m.order(*want)
	}
}

// report says how each task stands.
func (m *Machine) report() {
	var common *Delay
	switch {
	case len(m.Line) == 0:
	case m.Settings.Problem != "":
		common = &Delay{Kind: BadSettings, Why: m.Settings.Problem}
	case m.Trouble != nil:
		common = &m.Trouble.Delay
	case m.Target.Broken != "":
		common = &Delay{Kind: Broken, Why: m.Target.Broken, Tip: m.Target.Tip}
	}
	m.answer.Delay, m.answer.Standing = common, map[string]Standing{}
	for _, e := range m.Line {
		r := m.shortestWith(e.ID)
		s := Standing{InRun: r != nil, Delay: common}
		if e.InTheWay != "" {
			s.Delay = cmp.Or(common, &Delay{Kind: InTheWay, Why: e.InTheWay})
			m.answer.Delay = cmp.Or(m.answer.Delay, s.Delay)
		}
		if r != nil && r.Stage == checking {
			s.Check, s.Delay = &Running{N: r.Order, Began: r.Began, Usual: m.History.Usual, Tasks: len(r.Tasks)}, nil
		}
		m.answer.Standing[e.ID] = s
	}
	if r := m.runAt(moving); r != nil {
		m.answer.Moving = r.Tasks
	}
}
