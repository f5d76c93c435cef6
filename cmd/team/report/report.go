// Package report says what has come of a project's work, for a user who comes back to it.
package report

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"ragtime/cmd/app"
	"ragtime/cmd/team/overview"
	"ragtime/cmd/work/task"
	"ragtime/score"
)

// mostOpen bounds what is read of the tasks in one state that is not final. All are counted.
const mostOpen = 1000

// Report is one project's. Its lists of tasks have the latest first.
type Report struct {
	// Landed, Failed and Done, which is with nothing to land, ended since the report's time.
	Landed, Done, Failed []task.Task
	// NeedYou and Waiting are as things stand now, however long they have.
	NeedYou, Waiting []task.Task
	Stopped          []overview.Agent
	// Open counts the tasks in each state that is not final.
	Open map[string]int
	// TasksUSD is what the tasks that ended have cost, and AgentsUSD all that the agents that ran since then have reported.
	TasksUSD, AgentsUSD float64
	Target              Standing
}

// OpenStates are those that Open counts, in the order of a task's way.
var OpenStates = slices.Concat([]string{task.Inbox, task.Pending, task.Active, task.Blocked}, task.LandingStates)

// Read reports on the project at root, and on the tasks that belong to none. It asks no remote.
func Read(ctx context.Context, a *app.App, root string, since time.Time) (r Report, err error) {
	r.Open = map[string]int{}
	for _, project := range []any{root, nil} {
		err = errors.Join(err, r.readEnded(a.Score, project, since), r.readOpen(a.Score, project))
	}
	for _, list := range [][]task.Task{r.Landed, r.Done, r.Failed, r.NeedYou, r.Waiting} {
		slices.SortStableFunc(list, func(a, b task.Task) int { return b.Updated.Compare(a.Updated) })
	}
	for _, s := range a.Agents.All() {
		if s.Project == root && s.CostUSD != nil && (s.Live() || s.Since.After(since)) {
			r.AgentsUSD += *s.CostUSD
		}
	}
	now, agentsErr := overview.Read(a)
	r.Stopped = slices.DeleteFunc(now.Agents, func(s overview.Agent) bool { return s.Project != root || !s.WantsAttention() })
	r.Target = standingOf(ctx, a.Work.Project(root))
	return r, cmp.Or(err, agentsErr)
}

// readEnded reads ever longer pages, so that its cost follows the report's size and not the table's.
func (r *Report) readEnded(s *score.Score, project any, since time.Time) error {
	for _, state := range []string{task.Done, task.Failed} {
		query := score.Query{Where: score.Filter{"state": state, "project": project}, Order: []string{"-updated_at"}, Limit: 64}
		for more := true; more; query.Offset, query.Limit = query.Offset+query.Limit, min(2*query.Limit, 1<<13) {
			records, err := s.Query(task.Table, query)
			if err != nil {
				return err
			}
			more = len(records) == query.Limit
			for _, record := range records {
				if t := task.Of(record.Data); t.Updated.Before(since) {
					more = false
				} else {
					r.addEnded(t)
				}
			}
		}
	}
	return nil
}

func (r *Report) addEnded(t task.Task) {
	switch r.TasksUSD += t.CostUSD; {
	case t.State == task.Failed:
		r.Failed = append(r.Failed, t)
	case t.Landed != "":
		r.Landed = append(r.Landed, t)
	default:
		r.Done = append(r.Done, t)
	}
}

func (r *Report) readOpen(s *score.Score, project any) error {
	for _, state := range OpenStates {
		where := score.Filter{"state": state, "project": project}
		count, err := s.Count(task.Table, where)
		if err != nil {
			return err
		} else if count == 0 {
			continue
		}
		r.Open[state] += count
		records, err := s.Query(task.Table, score.Query{Where: where, Order: []string{"-updated_at"}, Limit: mostOpen})
		if err != nil {
			return err
		}
		for _, record := range records {
			switch t := task.Of(record.Data); {
			case state == task.Review || state == task.Blocked || t.Stuck != "" || t.PR != nil && t.PR.NeedsYou != "":
				r.NeedYou = append(r.NeedYou, t)
			case slices.Contains(task.LandingStates, state) || t.Returned != nil || t.Delay != "":
				r.Waiting = append(r.Waiting, t)
			}
		}
	}
	return nil
}
