package queue

import (
	"slices"
)

// This file keeps what failed checks have shown, and blames a task when they prove enough.

// A failure is a red check that no task has been blamed for yet.
type failure struct {
	Tasks []string `json:"tasks"` // those of its batch that have not passed since
	Named []string `json:"named,omitempty"`
	// Tip with just Tasks on it is what failed. It is "" if no commit that the target has been at is like that.
	Tip    string `json:"tip,omitempty"`
	Sound  bool   `json:"sound,omitempty"` // Tip passes
	Hang   bool   `json:"hang,omitempty"`
	Cut    bool   `json:"cut,omitempty"` // it might have passed, given the whole timeout
	Log    string `json:"log,omitempty"`
	Output string `json:"output,omitempty"`
}

const (
	mostFailures = 48
	// After so many failures in a row the target is checked by itself, unless it is believed to pass.
	suspiciousStreak = 6
	// That belief ends after so many, or after so many of the check's lengths and a minute. A database may have stopped.
	doubtingStreak, doubtingLengths = 8, 10
)

func (m *Machine) addFailure(r *run, result Result, end Ended) {
	f := failure{
		Tasks: r.Tasks, Tip: r.Tip, Sound: r.Sound || r.Tip == m.Target.Green,
		Hang: result.TimedOut, Cut: result.TimedOut && r.Cut, Log: end.Log, Output: end.Output,
	}
	named := slices.DeleteFunc(slices.Clone(result.Named), func(id string) bool { return !slices.Contains(r.Tasks, id) })
	if len(named) < len(r.Tasks) && len(named) <= 2+len(r.Tasks)/3 { // a log that lists everything points at nothing
		f.Named = named
	}
	for _, id := range r.Tasks {
		m.entry(id).Cleared = false
	}
	m.Failures = append(m.Failures[max(0, len(m.Failures)+1-mostFailures):], f)
}

// clear takes the tasks of a run that has passed out of the failures. It returns those whose very files had failed.
func (m *Machine) clear(r *run) (flaky []string) {
	var kept []failure
	for _, f := range m.Failures {
		rest := without(f.Tasks, r.Tasks...)
		switch {
		case f.Tip == r.Tip && within(r.Tasks, f.Tasks) && r.Tip == m.Target.Tip:
			f.Tip, f.Sound = r.head(), true
			if len(rest) == 0 && !f.Cut {
				flaky = r.Tasks
			}
		case len(rest) < len(f.Tasks):
			f.Tip, f.Output = "", ""
		case len(rest) > 1:
			f.Output = "" // it would take room, and is unlikely to be needed
			f.Tip = ""
		}
		named := without(f.Named, r.Tasks...)
		for range len(f.Named) - len(named) {
			m.History.seeNamed(false)
		}
		if f.Tasks, f.Named = rest, named; len(rest) > 0 {
			kept = append(kept, f)
		} else if !f.Cut && f.Log != "" {
			m.History.Flakes = 1
		}
	}
	m.Failures = kept
	return flaky
}

// explain forgets the failures that a task which leaves may have caused, unless their logs name another.
func (m *Machine) explain(id string) {
	var kept []failure
	for _, f := range m.Failures {
		if slices.Contains(f.Tasks, id) {
			if f = (failure{Tasks: without(f.Tasks, id), Named: without(f.Named, id), Hang: f.Hang, Cut: f.Cut}); len(f.Named) == 0 {
				continue
			}
		}
		kept = append(kept, f)
	}
	m.Failures = kept
}

// vouch takes in that a commit of the target passes by itself.
func (m *Machine) vouch(tip string) {
	for i := range m.Failures {
		m.Failures[i].Sound = m.Failures[i].Sound || m.Failures[i].Tip == tip
	}
	if tip == m.Target.Tip {
		m.Target.Green, m.Target.Since, m.Target.Renewed = tip, m.now, false
	}
}

func (m *Machine) doubtGreen() {
	if m.Target.Streak >= doubtingStreak || m.now-m.Target.Since > doubtingLengths*m.History.Usual+60_000 {
		m.Target.Green = ""
	}
}

// against counts a task's tries: the failures that it is in, unless their logs point only at others. If the check
// has lately flaked, those that another task may explain do not count either.
func (m *Machine) against(id string) (count int) {
	for _, f := range m.Failures {
		its := len(f.Tasks) == 1 || m.History.Flakes < wary && (len(f.Named) == 0 || slices.Contains(f.Named, id))
		if its && !f.Cut && slices.Contains(f.Tasks, id) {
			count++
		}
	}
	return count
}

// accuses reports whether a failure is enough to blame its task, if its tip passes.
func (m *Machine) accuses(f failure) bool {
	return len(f.Tasks) == 1 && f.Tip != "" && !f.Cut && (f.Hang || m.against(f.Tasks[0]) >= 2)
}

func (m *Machine) blame() {
	for _, f := range slices.Backward(slices.Clone(m.Failures)) { // the latest log is the one to show
		if !f.Sound || !m.stands(f) || !m.accuses(f) {
			continue
		}
		v := Verdict{ID: f.Tasks[0], Kind: Failed, Log: f.Log, Output: f.Output}
		if f.Hang {
			v.Kind = TimedOut
		}
		if m.isNamed(v.ID) {
			m.History.seeNamed(true)
		}
		m.History.seeVerdict(true)
		m.judge(v)
	}
}

// stands reports whether a failure's task is still in line, and has not passed after all.
func (m *Machine) stands(f failure) bool {
	id := f.Tasks[0]
	return slices.ContainsFunc(m.Line, func(e *entry) bool { return e.ID == id }) &&
		!slices.ContainsFunc(m.Runs, func(r *run) bool { return (r.Stage == passed || r.Stage == moving) && slices.Contains(r.Tasks, id) })
}

// tipToCheck returns the commit of the target that must be checked by itself before any task is blamed, or "".
func (m *Machine) tipToCheck() string {
	t := m.Target
	if t.Broken != "" || slices.ContainsFunc(m.Runs, func(r *run) bool { return len(r.Tasks) == 0 }) {
		return ""
	}
	if t.Green != t.Tip && (t.Renewed || t.Streak >= suspiciousStreak) {
		return t.Tip
	}
	for _, f := range m.Failures {
		if !f.Sound && m.accuses(f) {
			return f.Tip
		}
	}
	return ""
}

// foreseen reports whether a batch has all of a failure in it.
func (m *Machine) foreseen(batch []string) bool {
	return slices.ContainsFunc(m.Failures, func(f failure) bool { return within(f.Tasks, batch) })
}

func (m *Machine) isNamed(id string) bool {
	return slices.ContainsFunc(m.Failures, func(f failure) bool { return slices.Contains(f.Named, id) })
}

// isSlow reports whether a task is likely to run out the timeout.
func (m *Machine) isSlow(e *entry) bool {
	return e.Slow || slices.ContainsFunc(m.Failures, func(f failure) bool { return f.Hang && slices.Equal(f.Tasks, []string{e.ID}) })
}
