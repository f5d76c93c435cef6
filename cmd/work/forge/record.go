package forge

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"ragtime/cmd/repo/git"
	"ragtime/cmd/work"
	"ragtime/cmd/work/review"
	"ragtime/cmd/work/task"
	"ragtime/score"
	"ragtime/score/store"
	"ragtime/term"
)

// table has a record for each task that goes by pull request, under the task's id. It is how the rule asks for a step.
const table = "pull_requests"

// The steps that a record can ask for. An open pull request is followed during any.
const (
	stepSend   = "send"
	stepFollow = "follow"
	stepSettle = "settle"
)

// A subject is a task, and what is kept about its pull request.
type subject struct {
	task.Task
	record  record
	landing landing
	workID  string // in a review
}

type record struct {
	Step      string `json:"step"`
	Failures  int    `json:"failures"` // of the step, in a row
	Trouble   string `json:"trouble"`
	Memory    Memory `json:"memory"`
	UpdatedAt int64  `json:"updated_at"`
}

func (r record) changed() time.Time { return time.UnixMilli(r.UpdatedAt) }

// landing is this package's part of a task's `landing`.
type landing struct {
	Checked  checked  `json:"checked"`
	Proposal proposal `json:"proposal"`
	Merged   merged   `json:"merged"`
	PrePush  bool     `json:"pre_push"` // the human's own command sends it
	Round    struct {
		Subject string `json:"subject"` // for its commit, if its author has made none
	} `json:"round"`
}

// checked is what the queue hands over: the work as one commit on the target's tip.
type checked struct {
	git.RemoteBranch
	Commit string `json:"commit"`
	Tip    string `json:"tip"`
}

// proposal is where the work has been pushed. It is zero until then.
type proposal struct {
	git.RemoteBranch
	Target git.RemoteBranch `json:"target"`
	Head   string           `json:"head"` // the branch, as far as the task's work has all that is on it
	Sent   string           `json:"sent"` // the task's commit that Head stands for
	// Dropped is an earlier Head, with changes that a force push has since taken off the branch. The next round clears it.
	Dropped string `json:"dropped,omitempty"`
}

// listening reports whether the author can be given news. A merge queue would refuse their next push.
func (s subject) listening(g Glance) bool {
	return s.State == task.Proposed && !s.Busy() && !g.InQueue && s.elsewhere(g) == ""
}

// elsewhere returns the base of an open pull request, if someone has changed that. A round would merge the target into it.
func (s subject) elsewhere(g Glance) string {
	if g.State != task.PROpen || g.Base == s.landing.Proposal.Target.Branch {
		return ""
	}
	return g.Base
}

// subjects returns those that ask for a step, oldest first.
func subjects(s *score.Score) ([]subject, error) {
	return subjectsWhere(s, score.Filter{"step": []any{stepSend, stepFollow, stepSettle}})
}

func subjectsWhere(s *score.Score, where score.Filter) (all []subject, err error) {
	records, err := s.Query(table, score.Query{Where: where})
	for _, r := range records {
		one, unread := subjectOf(s, r)
		if err = errors.Join(err, unread); unread == nil && one.Landing != nil {
			all = append(all, one)
		}
	}
	return all, err
}

// subjectByID returns a zero subject if the task has none.
func subjectByID(s *score.Score, id string) (subject, error) {
	r, err := s.Get(score.Key{Table: table, ID: id})
	if r == nil {
		return subject{}, err
	}
	return subjectOf(s, r)
}

func subjectOf(s *score.Score, r *score.Record) (one subject, err error) {
	t, err := s.Get(score.Key{Table: task.Table, ID: r.ID})
	if t == nil {
		return one, err
	}
	one.Task, one.workID = task.Of(t.Data), review.TaskWorkID(t)
	return one, errors.Join(convert(r.Data, &one.record), convert(t.Data["landing"], &one.landing))
}

func convert(from, to any) error {
	data, err := json.Marshal(from)
	return cmp.Or(err, json.Unmarshal(data, to))
}

// tell puts a command to builtin:landing-pr. answer may be nil.
func tell(p *work.Project, command string, args, answer any) error {
	data, err := json.Marshal(args)
	if err != nil {
		return err
	}
	object, err := store.Decode(data)
	if err != nil {
		return err
	}
	value, err := p.Ask(command, object)
	if err != nil || value == nil {
		return cmp.Or(err, fmt.Errorf("no rule answers the command %s: see builtin:landing-pr in `rt rules list`", command))
	} else if answer == nil {
		return nil
	}
	return convert(value, answer)
}

// trouble is why a step, or a look, has failed.
type trouble struct {
	IDs     []string `json:"ids"`
	Step    string   `json:"step"`
	Text    string   `json:"text"`
	Lasting bool     `json:"lasting,omitempty"`
}

func troubleOf(step string, err error, ids ...string) trouble {
	return trouble{IDs: ids, Step: step, Text: term.Shortened(err.Error(), 600), Lasting: errors.Is(err, ErrLasting)}
}
