package queue

import (
	"math"
	"slices"
)

// This file estimates the chance that a batch passes. A wrong estimate costs time, and never a wrong verdict.

// history is what earlier tasks and checks were like. Its counts fade, so that it follows a change.
type history struct {
	Judged float64 `json:"judged,omitempty"`
	Blamed float64 `json:"blamed,omitempty"`
	Named  float64 `json:"named,omitempty"` // tasks that a log pointed at
	Guilty float64 `json:"guilty,omitempty"`
	Flakes float64 `json:"flakes,omitempty"` // 1 when the check has just flaked
	Usual  int64   `json:"usual,omitempty"`  // how long a check takes to pass
}

const (
	fading = 0.98
	wary   = 0.1  // Flakes fades to this in about a hundred verdicts
	flakes = 0.02 // the chance that a check fails for no task's fault
)

func (h *history) seeVerdict(blamed bool) {
	tally(&h.Judged, &h.Blamed, blamed)
	h.Flakes *= fading
}

func (h *history) seeNamed(guilty bool) { tally(&h.Named, &h.Guilty, guilty) }

func tally(all, some *float64, counts bool) {
	if *all, *some = *all*fading+1, *some*fading; counts {
		*some++
	}
}

// seePass follows a check that gets slower at once, so that batches are not cut short, and one that gets quicker by degrees.
func (h *history) seePass(took int64) { h.Usual = max(took, (h.Usual+took)/2, 1) }

// shares are those that red tasks may have among all, with how likely each is in a queue that has seen nothing.
// Next to none is the likeliest, so that a first burst is one batch.
var shares = [...]struct{ red, prior float64 }{{0.002, 0.5}, {0.04, 0.1}, {0.1, 0.1}, {0.2, 0.12}, {0.33, 0.12}, {0.5, 0.06}}

// odds takes each task to be red or not by itself, and each failure to have a red task in it or to be a flake.
type odds struct {
	red      map[string]float64 // the least chance of being red, of a task that a log names; -1 if it has passed
	failures [][]string
	belief   [len(shares)]float64 // in each share
	helped   bool                 // logs have named tasks, and mostly the right ones
}

func (m *Machine) odds() odds {
	o := odds{red: map[string]float64{}}
	for i, f := range m.Failures { // one that has another within it adds next to nothing
		implied := false
		for j, other := range m.Failures {
			implied = implied || within(other.Tasks, f.Tasks) && (len(other.Tasks) < len(f.Tasks) || j < i)
		}
		if !implied {
			o.failures = append(o.failures, f.Tasks)
		}
	}
	h, total := m.History, 0.0
	for i, share := range shares {
		o.belief[i] = share.prior * math.Pow(share.red, h.Blamed) * math.Pow(1-share.red, h.Judged-h.Blamed)
		for _, tasks := range o.failures {
			o.belief[i] *= 1 - (1-flakes)*o.good(tasks, nil, share.red)
		}
		total += o.belief[i]
	}
	for i := range o.belief {
		o.belief[i] /= total
	}
	trust := (h.Guilty + 1.8) / (h.Named + 2)
	for _, e := range m.Line {
		if m.Settings.Check == "" || e.Cleared {
			o.red[e.ID] = -1
		} else if m.isNamed(e.ID) {
			o.red[e.ID] = trust
		}
	}
	o.helped = trust > 0.7 && (h.Named > 0 || slices.ContainsFunc(m.Failures, func(f failure) bool { return len(f.Named) > 0 }))
	return o
}

// good is the chance that none of the tasks is red, but for some, if nothing had failed.
func (o odds) good(tasks, but []string, share float64) float64 {
	chance := 1.0
	for _, id := range tasks {
		if red := o.red[id]; red >= 0 && !slices.Contains(but, id) {
			chance *= 1 - max(red, share)
		}
	}
	return chance
}

// of returns the chance that a batch passes, by Bayes' rule: for each failure, how well do the tasks outside the batch
// explain it, beside how well all of them do? That is exact unless failures overlap.
func (o odds) of(batch []string) (chance float64) {
	for i, share := range shares {
		part := o.belief[i] * o.good(batch, nil, share.red)
		for _, tasks := range o.failures {
			part *= (1 - (1-flakes)*o.good(tasks, batch, share.red)) / (1 - (1-flakes)*o.good(tasks, nil, share.red))
		}
		chance += part
	}
	return chance
}
