package score

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"ragtime/score/store"
	"ragtime/term"
)

const (
	latestRefusals = 50
	maxUntold      = 500
	maxDelayed     = 1000 // that wait for disk space
	maxRefusalText = 32 << 10
	maxReason      = 2000
)

// refusals are kept in memory as well as in history, so that they can be told
// when the disk is full, and on every hook for nothing.
type refusals struct {
	delayed atomic.Int64

	mu          sync.Mutex
	latest      []Entry
	text        []byte // a line for each of the latest, and some older; only appended to or replaced
	untold      []Entry
	lastProcess int
}

// refuseAt records that a file operation failed with err, if it did, and returns err.
func (s *Score) refuseAt(a Actor, e Entry, err error) error {
	if err == nil {
		return nil
	}
	// A move's refusal belongs in the history of its source, if that is a record.
	for _, path := range []string{e.Path, e.From} {
		if k, ok := s.KeyAt(path); ok {
			e.Key = k
		}
	}
	s.refuse(a, e, err)
	return err
}

func (s *Score) refuse(a Actor, e Entry, cause error) {
	e.Time, e.Actor, e.Writer, e.Rule = time.Now(), a.Name, a.writer(), ruleOf(cause)
	e.Reason = cmp.Or(fmt.Sprintf("%.*s", maxReason, cause), "refused")
	if errors.Is(cause, store.ErrClosed) || s.refusals.repeats(a, e) {
		return
	}
	stored, err := s.storeRefusal(e)
	if CodeOf(err) == NoSpace {
		// The names come round, so that only the latest wait.
		err = s.Persist(fmt.Sprint("refusal ", s.refusals.delayed.Add(1)%maxDelayed), func() error {
			late, err := s.storeRefusal(e)
			if err == nil {
				s.notify(Changes{Entries: []Entry{late}})
			}
			return err
		})
	}
	if err != nil {
		s.log.Error("cannot record a refusal", "reason", e.Reason, "error", err)
	}
	s.refusals.add(stored)
	s.notify(Changes{Entries: []Entry{stored}})
}

// storeRefusal returns the entry as history has it, or as it was if that fails.
func (s *Score) storeRefusal(e Entry) (stored Entry, err error) {
	err = s.store.Write(func(db *store.Tx) (err error) {
		stored, err = db.Append(e, nil, nil)
		return err
	})
	if err != nil {
		return e, err
	}
	return stored, nil
}

// repeats reports whether a refusal has just been recorded. The kernel and mv
// both try again by themselves, and a broken rule fails on every hook or tick.
func (r *refusals) repeats(a Actor, e Entry) bool {
	within := time.Minute
	if e.Path != "" {
		within = time.Second
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	retry := a.Process != 0 && a.Process == r.lastProcess
	r.lastProcess = a.Process
	return (retry || e.Path == "") && slices.ContainsFunc(r.latest, func(old Entry) bool {
		return old.Op == e.Op && old.Path == e.Path && old.Writer == e.Writer && old.Reason == e.Reason && e.Time.Sub(old.Time) < within
	})
}

// Refusals returns the latest refusals, oldest first, with any that could not be stored.
func (s *Score) Refusals() []Entry {
	s.refusals.mu.Lock()
	defer s.refusals.mu.Unlock()
	return slices.Clone(s.refusals.latest)
}

func (r *refusals) add(e Entry) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.latest = append(r.latest[max(0, len(r.latest)+1-latestRefusals):], e)
	// The text is cut seldom, since that makes tail -f start again.
	if r.text = appendRefusal(r.text, e); len(r.text) > maxRefusalText {
		r.text = appendRefusal(nil, r.latest...)
	}
	if e.Actor != Human && e.Path != "" {
		r.untold = append(r.untold[max(0, len(r.untold)+1-maxUntold):], e)
	}
}

// TakeRefusals returns the refused file operations that a session has not been
// told of, once.
func (s *Score) TakeRefusals(session string) (taken []Entry) {
	r := &s.refusals
	r.mu.Lock()
	defer r.mu.Unlock()
	others := r.untold[:0]
	for _, e := range r.untold {
		if e.Actor == session {
			taken = append(taken, e)
		} else {
			others = append(others, e)
		}
	}
	r.untold = others
	return taken
}

func (r *refusals) log(string) (Log, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return bytes.NewReader(r.text), nil
}

func appendRefusal(text []byte, entries ...Entry) []byte {
	for _, e := range entries {
		line := fmt.Sprintf("%s  %s  %s  %s", e.Time.Format(time.RFC3339), e.Actor, cmp.Or(e.Path, e.Op), e.Reason)
		text = append(text, term.SafeLine(line)+"\n"...)
	}
	return text
}
