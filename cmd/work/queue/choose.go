package queue

import (
	"cmp"
	"math"
	"slices"
)

// This file is the policy: of all that a free slot could check, it takes what is expected to end the most waiting.
// So batches shrink as reds grow common, a red batch is halved, tasks that a log names are left out and tried alone,
// and a suspect lets likelier tasks go ahead of it until it has waited long enough to outweigh them.

const (
	largestBatch = 64
	// A task that has waited for so many checks counts double, and five times after twice as many.
	patience = 20
	// A slow task goes last, but waits for no more checks than this.
	slowPatience = 2 * patience
	// A check that is less likely than this to be of use is not worth its load on the machine.
	leastWorth = 0.1
)

// A choice is a batch, and the weight of the tasks that its check is expected to settle.
type choice struct {
	tasks []string
	worth float64
}

func better(a, b choice) choice {
	if b.worth > a.worth {
		return b
	}
	return a
}

// A chooser weighs the tasks that are in no run.
type chooser struct {
	*Machine
	odds   odds
	free   []string // in order
	slow   []string
	weight map[string]float64
}

func (m *Machine) chooser() chooser {
	c := chooser{Machine: m, odds: m.odds(), weight: map[string]float64{}}
	weight := 0.0
	for _, e := range slices.Backward(m.Line) { // a task weighs no less than those behind it, which keeps the order
		weight = max(weight, float64(max(e.Weight, 1))*(1+math.Pow(float64(e.Waited)/patience, 2)))
		c.weight[e.ID] = weight
	}
	busy := m.runAt(checking) != nil || m.runAt(merging) != nil
	for _, e := range m.Line {
		switch {
		case e.Parked || e.Tried || e.Clash && busy || m.shortestWith(e.ID) != nil:
		case m.isSlow(e):
			c.slow = append(c.slow, e.ID)
		case len(c.free) < largestBatch:
			c.free = append(c.free, e.ID)
		}
	}
	return c
}

// choose returns the next batch, or nil.
func (c chooser) choose() []string {
	if len(c.slow) > 0 && (len(c.free) == 0 && !c.othersNeedSlot() || c.entry(c.slow[0]).Waited >= slowPatience) {
		return c.slow[:1]
	}
	if c.Settings.Apart || c.Target.Broken != "" { // on a broken target, any one task may be what mends it
		return c.free[:min(1, len(c.free))]
	}
	// A batch that does not build on those being checked can land only if they all fail.
	var best choice
	allFail := 1.0
	for _, r := range c.Runs {
		if r.Stage == checking && r.Tip == c.Target.Tip && len(r.Tasks) > 0 {
			best = better(best, c.extend(r.Tasks, 0))
			allFail = min(allFail, 1-c.odds.of(r.Tasks))
		}
	}
	fresh := c.extend(nil, 0)
	best = better(best, choice{fresh.tasks, fresh.worth * allFail})
	for _, id := range c.free {
		if good := c.odds.of([]string{id}); c.against(id) > 0 { // alone, it lands or is blamed
			best = better(best, choice{[]string{id}, c.weight[id] * (good*allFail + 1 - good)})
		}
	}
	switch {
	case best.worth >= leastWorth:
		return best.tasks
	case len(c.free) > 0 && c.runAt(checking) == nil:
		return c.free[:1]
	}
	return nil
}

// othersNeedSlot reports whether a slow task would take the last slot that is not held by another slow one.
func (c chooser) othersNeedSlot() bool {
	slow := 0
	for _, r := range c.Runs {
		if r.Stage == checking && len(r.Tasks) == 1 && c.isSlow(c.entry(r.Tasks[0])) {
			slow++
		}
	}
	return slow > 0 && slow+1 >= c.Settings.Parallel
}

// extend adds free tasks to a stem, the likeliest for their weight first, while that raises the batch's worth.
// own is the weight that the stem itself brings, if no other check will settle it.
func (c chooser) extend(stem []string, own float64) choice {
	cost := map[string]float64{}
	for _, id := range c.free {
		cost[id] = (1 - c.odds.of([]string{id})) / c.weight[id]
	}
	best, weight := choice{stem, own * c.hope(stem)}, own
	for _, id := range slices.SortedStableFunc(slices.Values(c.free), func(a, b string) int { return cmp.Compare(cost[a], cost[b]) }) {
		batch := append(slices.Clip(best.tasks), id)
		if worth := (weight + c.weight[id]) * c.hope(batch); worth > best.worth && len(batch) <= largestBatch && !c.foreseen(batch) {
			best, weight = choice{batch, worth}, weight+c.weight[id]
		}
	}
	added := slices.DeleteFunc(slices.Clone(c.free), func(id string) bool { return !slices.Contains(best.tasks, id) })
	return choice{slices.Concat(stem, added), best.worth}
}

// hope is a batch's chance of passing, bent by what a failure would cost: little if its log will name the culprit, and else much.
func (c chooser) hope(batch []string) float64 {
	caution := 1.2
	if c.odds.helped {
		caution = 0.8
	}
	return math.Pow(c.odds.of(batch), caution)
}

// grown returns a run's batch with the free tasks that are worth adding to it.
func (c chooser) grown(r *run) []string {
	alone := len(r.Tasks) == 1 && (c.against(r.Tasks[0]) > 0 || c.isSlow(c.entry(r.Tasks[0])))
	if alone || len(r.Tasks) == 0 || c.Settings.Apart || c.Target.Broken != "" || r.Tip != c.Target.Tip {
		return r.Tasks
	}
	own := 0.0
	for _, id := range r.Tasks {
		if c.shortestWith(id) == r {
			own += c.weight[id]
		}
	}
	return c.extend(r.Tasks, own).tasks
}
