package records

import (
	"cmp"

	"ragtime/cmd/work/task"
	"ragtime/score"
)

// Progress is how a shelf's tasks stand, whatever its filter.
type Progress struct {
	Done, Total int
	// Between counts the tasks in each state that is outside tasks/, such as review, and those that were returned.
	Between []Tally
}

// Tally is how many tasks are in a state.
type Tally struct {
	State string
	Count int
}

// Progress counts the tasks, at a cost that does not grow with their number.
func (s *Shelf) Progress() (p Progress) {
	for _, column := range s.Columns {
		if p.Total += column.all; column.Name == task.Done {
			p.Done = column.all
		} else if column.dir.Root != s.root {
			p.Between = append(p.Between, Tally{column.Name, column.all})
		}
	}
	if p.Total == p.Done {
		return p
	}
	where := s.where(score.Dir{Filter: score.Filter{"state": []any{task.Pending, task.Active}}})
	open, err := s.score.Count(task.Table, where)
	where["returned"] = nil
	fresh, freshErr := s.score.Count(task.Table, where)
	if cmp.Or(err, freshErr) == nil && open > fresh {
		p.Between = append(p.Between, Tally{"returned", open - fresh})
	}
	return p
}
