package queue

import (
	"cmp"
	"slices"
)

// This file says what the end of each step means.

func (m *Machine) ended(end Ended) {
	if m.Wait != nil && m.Wait.N == end.N {
		m.waited(end.Result)
		return
	}
	i := slices.IndexFunc(m.Runs, func(r *run) bool { return r.Order == end.N })
	if i < 0 || end.N == 0 { // it was cancelled
		return
	}
	r, result := m.Runs[i], cmp.Or(end.Result, &Result{Trouble: end.Error})
	step := r.Stage
	if r.Order = 0; step == moving {
		r.Stage = passed // to move again is safe, since a move first asks where the target is
	}
	kind := map[stage]Kind{merging: CannotMerge, checking: CannotCheck, moving: CannotMove}[step]
	if end.Result == nil || result.Trouble != "" {
		if step != moving {
			m.dropRun(r)
		}
		if result.Refused {
			kind = Refused
		}
		if result.Trouble != "" {
			m.Trouble = &trouble{Delay{Kind: kind, Why: result.Trouble}, true}
			m.blockedAt(r.head(), result.Fingerprint)
		}
		return
	}
	if m.Trouble != nil && m.Trouble.Kind == kind {
		m.Trouble = nil
	}
	switch step {
	case merging:
		m.merged(r, *result)
	case checking:
		m.checked(r, *result, end)
	default:
		m.moved(r, *result)
	}
}

func (m *Machine) merged(r *run, result Result) {
	if len(r.Commits) == 0 {
		r.Tip = result.Tip
	}
	m.seeTip(result.Tip)
	if !slices.Contains(m.Runs, r) { // it was built on the old tip
		return
	}
	added := r.Tasks[len(r.Commits):]
	if len(result.Outcomes) != len(added) { // a rule's example may say anything
		m.dropRun(r)
		return
	}
	r.Tasks = slices.Clone(r.Tasks[:len(r.Commits)])
	for i, id := range added {
		switch e, o := m.entry(id), result.Outcomes[i]; {
		case o.Landed:
			m.judge(Verdict{ID: id, Kind: Landed, Commit: e.Sent, Unchecked: m.Settings.Check == ""})
		case o.Empty:
			m.judge(Verdict{ID: id, Kind: Empty, Tip: r.Tip})
		case o.Missing:
			m.judge(Verdict{ID: id, Kind: Missing})
		case o.Conflicts != nil:
			m.judge(Verdict{ID: id, Kind: Conflict, Conflicts: o.Conflicts})
		case o.InTheWay != "":
			e.InTheWay, e.Parked = o.InTheWay, true
			m.blockedAt(o.Merged, result.Fingerprint)
		case o.Merged == "":
			e.Clash = true
		default:
			e.InTheWay = ""
			r.Tasks, r.Commits = append(r.Tasks, id), append(r.Commits, o.Merged)
		}
	}
	repeats := func(other *run) bool { return other != r && other.head() == r.head() }
	switch {
	case len(r.Tasks) == 0 || slices.ContainsFunc(m.Runs, repeats):
		m.Runs = slices.DeleteFunc(m.Runs, func(other *run) bool { return other == r }) // and what clashed still does
	case m.Settings.Check == "":
		r.Stage = passed
	case len(r.Tasks) > 1 && m.foreseen(r.Tasks):
		m.dropRun(r)
	case !m.grow(r):
		m.startCheck(r)
	}
}

// seeTip takes in that the target is where a step found it. If someone else has moved it, what is being checked cannot land.
func (m *Machine) seeTip(tip string) {
	if tip == m.Target.Tip {
		return
	}
	m.seeTarget(target{Tip: tip, Stale: m.Target.Stale})
	m.unpark()
	if !m.Settings.Apart {
		m.drop(func(r *run) bool { return r.Tip != tip && r.Tip != "" })
	}
}

func (m *Machine) checked(r *run, result Result, end Ended) {
	for _, e := range m.Line {
		e.Waited++
	}
	m.Target.Stale = slices.DeleteFunc(m.Target.Stale, func(slot int) bool { return slot == r.Slot })
	if result.Passed {
		m.Target.Streak = 0
		m.History.seePass(result.Took)
		m.checkPassed(r)
		return
	}
	m.Target.Streak++
	m.dropRun(r)
	switch {
	case len(r.Tasks) == 0:
		m.targetFailed(r.Tip, result.TimedOut, end.Log)
	case m.Target.Broken != "":
		m.entry(r.Tasks[0]).Tried = true
	default:
		m.addFailure(r, result, end)
		m.drop(func(other *run) bool {
			return other.Tip == r.Tip && other.Stage != passed && within(r.Tasks, other.Tasks)
		})
	}
}

func (m *Machine) checkPassed(r *run) {
	switch {
	case len(r.Tasks) == 0:
		m.dropRun(r)
		m.vouch(r.Tip)
	case r.Tip == m.Target.Tip || m.Settings.Apart:
		r.Stage = passed
	default: // a suspect, while others landed
		m.dropRun(r)
		m.entry(r.Tasks[0]).Cleared = true
		m.clear(r)
	}
}

// targetFailed blames no task. The cause may be what setup or an earlier check left, so first the slots are made anew.
func (m *Machine) targetFailed(tip string, timedOut bool, log string) {
	m.Failures = slices.DeleteFunc(m.Failures, func(f failure) bool { return !f.Sound })
	if tip != m.Target.Tip {
		return
	}
	m.drop(func(r *run) bool { return r.Stage != passed })
	if m.Target.Renewed || timedOut {
		m.Target.Broken = cmp.Or(log, "the log")
		return
	}
	m.Target.Renewed, m.Target.Stale = true, nil
	for slot := range m.Settings.Parallel {
		m.Target.Stale = append(m.Target.Stale, slot)
	}
}

func (m *Machine) moved(r *run, result Result) {
	switch {
	case result.Landed:
		m.landed(r)
	case len(result.InTheWay) > 0:
		for id, why := range result.InTheWay {
			e := m.entry(id)
			e.InTheWay, e.Parked = why, true
		}
		m.blockedAt(r.head(), result.Fingerprint)
		m.drop(func(other *run) bool { return m.isParked(other) && (other != r || len(r.Tasks) > len(result.InTheWay)) })
	default: // someone else has moved the target
		m.drop(func(*run) bool { return true })
	}
}

func (m *Machine) landed(r *run) {
	head, count := r.head(), len(r.Tasks)
	flaky := m.clear(r)
	m.drop(func(other *run) bool {
		switch {
		case len(other.Commits) > count && other.Commits[count-1] == head:
			other.Tip, other.Tasks, other.Commits = head, other.Tasks[count:], other.Commits[count:]
		case other.Stage == checking && len(other.Tasks) == 1 && !slices.Contains(r.Tasks, other.Tasks[0]):
			other.Sound = other.Sound || other.Tip == m.Target.Green // it cannot land, but its verdict is still of use
		default:
			return true
		}
		return false
	})
	for i, id := range r.Tasks {
		m.History.seeVerdict(false)
		m.judge(Verdict{ID: id, Kind: Landed, Commit: r.Commits[i], Flaky: slices.Contains(flaky, id), Unchecked: m.Settings.Check == ""})
	}
	m.seeTarget(target{Tip: head, Green: head, Since: m.now, Stale: m.Target.Stale})
	m.Trouble, m.Pause = nil, 0
}

// blockedAt notes what to watch. That misses some causes, so the queue also tries unprompted, ever less often.
func (m *Machine) blockedAt(head, fingerprint string) {
	m.Way = way{head, fingerprint}
	m.Pause = min(max(2*m.Pause, shortestPause), longestPause)
}

func (m *Machine) waited(result *Result) {
	m.Wait = nil
	m.unpark()
	if m.Trouble != nil {
		m.Trouble.Stalled = false
	}
	if result != nil && result.Tip != "" && result.Tip != m.Target.Tip && m.Target.Broken != "" {
		m.seeTarget(target{Tip: m.Target.Tip}) // the next merge takes in the new tip
	}
}
