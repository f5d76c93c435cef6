package score_test

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"

	"ragtime/score"
	"ragtime/score/scoretest"
)

// nudging is Plain, and nudges for each write to a file.
func nudging(tx *score.Tx, e *score.Event) (score.Response, error) {
	if e.Type == score.EventWrite {
		if err := tx.AddEffect(score.Effect{Kind: score.Nudge, Target: "bob", Text: e.Data}); err != nil {
			return score.Response{}, err
		}
	}
	return scoretest.Plain(tx, e)
}

// unblocking is Plain, and frees job b when job a is open.
func unblocking(tx *score.Tx, e *score.Event) (score.Response, error) {
	if e.Type == score.EventChange && e.Key.ID == "a" && e.Before != nil {
		tx.Rule = "unblock"
		_, err := tx.Update(score.Key{Table: "jobs", ID: "b"}, score.Object{"free": e.After.Body().Text("state") == "open"})
		return score.Response{}, err
	}
	return scoretest.Plain(tx, e)
}

func TestHistoryHasTheActorRuleAndBothBodies(t *testing.T) {
	s := newTree(t, unblocking)
	s.ok(s.write(ann, job, `{}`))
	s.ok(s.write(ann, "jobs/new/b.json", `{}`))
	s.ok(s.Rename(bob, job, "jobs/open/a.json", false))
	_ = s.write(bob, "jobs/shut/c.json", `{}`)
	var got []string
	for _, e := range s.history()[2:] {
		got = append(got, fmt.Sprintf("%s %s %s>%s [%s] %v>%v cause=%d refused=%t",
			e.Actor, e.Op, e.From, e.Path, e.Rule, e.Before["state"], e.After["state"], e.Cause, e.Reason != ""))
	}
	want := []string{
		"bob move jobs/new/a.json>jobs/open/a.json [plain] new>open cause=0 refused=false",
		"bob record-change >jobs/new/b.json [unblock] new>new cause=3 refused=false",
		"bob write >jobs/shut/c.json [] <nil>><nil> cause=0 refused=true",
	}
	if !slices.Equal(got, want) {
		t.Fatalf("got %q\nwant %q", got, want)
	}
	// Changing b as a side effect has not made the name bob's to reuse.
	s.refused(s.write(bob, "jobs/open/b.json", `{}`), score.Exists, "taken by")
}

func TestARefusalSendsNoNudge(t *testing.T) {
	s := newTree(t, nudging)
	s.refused(s.write(ann, job, `{"veto":1}`), score.Rejected, "vetoed")
	s.ok(s.write(ann, job, `{}`))
	effects := s.Effects()
	if len(effects) != 1 || effects[0].Cause.ID != "a" || effects[0].Actor != "ann" {
		t.Fatalf("effects are %+v", effects)
	}
	_, err := s.Fire(score.Event{Type: "nudge-delivered", Settles: []int64{effects[0].ID}})
	if err != nil || len(s.Effects()) != 0 {
		t.Fatalf("effects are %+v, %v", s.Effects(), err)
	}
}

func TestRulesThatFeedEachOtherAreStopped(t *testing.T) {
	s := newTree(t, func(tx *score.Tx, e *score.Event) (score.Response, error) {
		tx.Rule = "loop"
		_, err := tx.Upsert(e.Key, score.Object{"state": "new", "depth": e.Depth})
		return score.Response{}, err
	})
	s.refused(s.write(ann, job, `{}`), score.Failed, "16 levels deep: loop keeps changing jobs/a")
	s.lacks(job)
}

func TestAPanicInARuleEndsOnlyItsTransaction(t *testing.T) {
	s := newTree(t, func(tx *score.Tx, e *score.Event) (score.Response, error) {
		err := tx.Apply()
		if _, countErr := tx.Count("jobs", nil); e.Actor == bob {
			panic(countErr)
		}
		return score.Response{}, err
	})
	s.refused(s.write(bob, job, `{}`), score.Failed, "internal error")
	s.lists("jobs/new")
	s.ok(s.write(ann, job, `{}`))
}

func TestARuleThatAlwaysFailsIsRecordedOnce(t *testing.T) {
	s := newTree(t, func(*score.Tx, *score.Event) (score.Response, error) {
		return score.Response{Decision: score.Approve}, errors.New("broken")
	})
	for range 3 {
		if r, err := s.Fire(score.Event{Type: "pre-tool-use", Actor: ann}); err == nil || r.Decision != "" {
			t.Fatalf("got %+v, %v", r, err)
		}
	}
	if got := s.history(); len(got) != 1 {
		t.Fatalf("history is %+v", got)
	}
}

func (s tree) undo(a score.Actor, id int64) error {
	_, err := s.Undo(a, id)
	return err
}

func TestUndoGoesBackStepByStep(t *testing.T) {
	s := newTree(t, nudging)
	s.ok(s.write(ann, job, `{"v":1}`))
	s.ok(s.write(ann, job, `{"v":2}`))
	s.ok(s.Rename(ann, job, "jobs/open/a.json", false))
	s.ok(s.Rename(ann, "jobs/open/a.json", "jobs/open/b.json", false))
	s.ok(s.Remove(ann, "jobs/open/b.json"))
	s.refused(s.undo(bob, 0), score.NotFound, "bob has no change")
	s.refused(s.undo(score.Actor{Name: "ann", ShellID: "later"}, 0), score.NotFound, "ann has no change")

	s.ok(s.undo(ann, 0))
	s.holds("jobs/open/b.json", `{"state":"open","v":2}`)
	s.ok(s.undo(ann, 0))
	s.lists("jobs/open", "a.json")
	s.ok(s.undo(ann, 0))
	s.holds(job, `{"state":"new","v":2}`)
	s.ok(s.undo(ann, 0))
	s.holds(job, `{"state":"new","v":1}`)
	if effects := s.Effects(); slices.ContainsFunc(effects, func(e score.Effect) bool { return e.Text != `{"v":1}` }) {
		t.Fatalf("undo sent a nudge, or left that of a write it took back: %+v", effects)
	}
	s.ok(s.undo(ann, 0))
	s.lacks(job)
	if effects := s.Effects(); len(effects) != 0 {
		t.Fatalf("nudges outlived the undoing of their record: %+v", effects)
	}
	s.refused(s.undo(ann, 1), score.Stale, "undone already")
}

func TestUndoIsRefusedOnceAChangeIsBuiltOn(t *testing.T) {
	s := newTree(t, unblocking)
	s.ok(s.write(ann, job, `{}`))
	s.ok(s.write(ann, "jobs/new/b.json", `{}`))
	s.ok(s.Rename(ann, job, "jobs/open/a.json", false))
	s.ok(s.Rename(bob, "jobs/new/b.json", "jobs/open/b.json", false))
	s.refused(s.undo(ann, 1), score.Stale, "undo change 3 first")
	s.refused(s.undo(ann, 0), score.Stale, "bob changed jobs/open/b.json")
	s.ok(s.undo(bob, 0))
	s.ok(s.undo(ann, 0))
	s.holds("jobs/new/b.json", `{"free":false,"state":"new"}`)
}

func TestUndoingADeleteGivesBackThePlaceInTheQueue(t *testing.T) {
	s := newTree(t, scoretest.Plain)
	for _, id := range []string{"a", "b", "c", "d"} {
		s.ok(s.write(ann, "jobs/new/"+id+".json", `{}`))
	}
	for _, id := range []string{"a", "b", "d"} {
		s.ok(s.Remove(ann, "jobs/new/"+id+".json"))
	}
	s.ok(s.write(bob, "jobs/new/e.json", `{}`))
	for range 3 {
		s.ok(s.undo(ann, 0))
	}
	order := ""
	for r, err := range s.Records("jobs/new") {
		s.ok(err)
		order += r.ID
	}
	if order != "abcde" {
		t.Fatalf("the order is %s", order)
	}
}

func TestWhatAFullDiskHeldUpIsStoredInOrder(t *testing.T) {
	s := newTree(t, scoretest.Plain)
	var room atomic.Bool
	stored := make(chan string, 4)
	persist := func(name, what string) {
		s.ok(s.Persist(name, func() error {
			if !room.Load() {
				return score.NoSpace
			}
			stored <- what
			return nil
		}))
	}
	persist("", "exit")
	persist("state", "old state")
	persist("state", "new state")
	room.Store(true)
	persist("", "receipt")
	if got := []string{<-stored, <-stored, <-stored}; !slices.Equal(got, []string{"exit", "new state", "receipt"}) {
		t.Fatalf("stored %q", got)
	}
}

func TestRulesCanRefuseAnUndo(t *testing.T) {
	s := newTree(t, func(tx *score.Tx, e *score.Event) (score.Response, error) {
		if e.Type == score.EventMove && e.Path == job {
			return score.Response{}, score.Errorf(score.Rejected, "no way back")
		}
		return scoretest.Plain(tx, e)
	})
	s.ok(s.write(ann, job, `{}`))
	s.ok(s.Rename(ann, job, "jobs/open/a.json", false))
	s.refused(s.undo(ann, 0), score.Rejected, "no way back")
	s.lists("jobs/open", "a.json")
}

func TestHistoryIsBounded(t *testing.T) {
	s := newTree(t, scoretest.Plain)
	for _, keep := range []struct{ entries, bytes int64 }{{20, 1 << 20}, {1000, 2400}} {
		s.SetRetention(keep.entries, keep.bytes)
		for n := range 100 {
			s.ok(s.write(ann, job, fmt.Sprintf(`{"v":%d}`, n)))
		}
		if n := len(s.history()); n < 20 || n > 24 {
			t.Errorf("%+v kept %d entries, want about 20", keep, n)
		}
	}
	s.refused(s.undo(ann, 1), score.NotFound, "history has no change 1")
}
