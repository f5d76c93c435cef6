package score

import (
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"ragtime/term/proc"
	"ragtime/term/rescue"
)

// Many programs save in two steps: they take the file away, and then make it
// anew. As a delete and a write, that would cost a record its place in the queue
// and get round the rules for overwriting it. A vacancy is the time between the
// two steps. It belongs to one process, and ends with its save or after vacantFor.
const vacantFor = 5 * time.Second

type vacancyKind int

const (
	// backedUp: the record was renamed to a backup's name, which copies it. It stays.
	backedUp vacancyKind = iota
	// withheld: it was removed by a program that is about to replace it. It stays,
	// and is deleted only if nothing takes its place.
	withheld
	// deleted: it is gone. It comes back if what takes its place is refused.
	deleted
)

type vacancy struct {
	kind   vacancyKind
	actor  Actor
	path   string
	record *Record
	filled bool // the process has begun the second step
	timer  *time.Timer
}

type vacancies struct {
	mu          sync.Mutex
	byPath      map[string]*vacancy
	lastDeleted map[int]*vacancy // by process, so that rm of many records holds on to one
	readers     map[int]bool     // the processes that have read a file of the tree
	pruneAt     int
}

func newVacancies() *vacancies {
	return &vacancies{byPath: map[string]*vacancy{}, lastDeleted: map[int]*vacancy{}, readers: map[int]bool{}}
}

func (s *Score) vacate(v vacancy) {
	if v.actor.Process == 0 {
		return
	}
	vs := s.vacancies
	vs.mu.Lock()
	defer vs.mu.Unlock()
	vs.drop(vs.byPath[v.path])
	if v.kind == deleted {
		vs.drop(vs.lastDeleted[v.actor.Process])
		vs.lastDeleted[v.actor.Process] = &v
	}
	vs.byPath[v.path] = &v
	v.timer = rescue.After(vacantFor, "the end of a save", func() { s.expire(&v) })
}

// drop ends a vacancy, and reports whether it had not ended. The caller holds the lock.
func (vs *vacancies) drop(v *vacancy) bool {
	if v == nil || vs.byPath[v.path] != v {
		return false
	}
	v.timer.Stop()
	delete(vs.byPath, v.path)
	if v.kind == deleted {
		delete(vs.lastDeleted, v.actor.Process)
	}
	return true
}

// expire settles a first step that had no second: what seemed to be done is done, or refused aloud.
func (s *Score) expire(v *vacancy) {
	s.vacancies.mu.Lock()
	abandoned := s.vacancies.drop(v) && !v.filled && v.kind != deleted
	s.vacancies.mu.Unlock()
	if !abandoned {
		return
	}
	switch info, err := s.Stat(v.path); {
	case err == nil && (info.Record == nil || info.Record.Version != v.record.Version): // another process has saved it
	case v.kind == withheld:
		_ = s.Remove(Actor{Name: v.actor.Name, ShellID: v.actor.ShellID, Terminal: v.actor.Terminal}, v.path)
	case err == nil:
		_ = s.refuseAt(v.actor, Entry{Op: OpMove, Path: v.path},
			Errorf(Rejected, "%s is still there: a move to a backup's name only copies a record, and rm deletes it", v.path))
	}
}

// closeVacancies settles them all, as the Score closes.
func (s *Score) closeVacancies() {
	s.vacancies.mu.Lock()
	open := slices.Collect(maps.Values(s.vacancies.byPath))
	s.vacancies.mu.Unlock()
	for _, v := range open {
		s.expire(v)
	}
}

// own returns the actor's vacancy at a path. The caller holds the lock.
func (vs *vacancies) own(a Actor, path string) *vacancy {
	if v := vs.byPath[path]; v != nil && v.actor.Process == a.Process {
		return v
	}
	return nil
}

// fill begins the second step, and returns the vacancy if there is one for it.
func (vs *vacancies) fill(a Actor, path string) *vacancy {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	v := vs.own(a, path)
	if v == nil || v.filled {
		return nil
	}
	v.filled = true
	return v
}

// saved ends the second step.
func (vs *vacancies) saved(a Actor, path string) {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	vs.drop(vs.own(a, path))
}

// VacantFor returns the process, if any, that must be told that there is no file
// at a path although the record is there. Else the kernel would refuse it O_EXCL.
func (s *Score) VacantFor(path string) (process int) {
	s.vacancies.mu.Lock()
	defer s.vacancies.mu.Unlock()
	if v := s.vacancies.byPath[path]; v != nil && v.kind != deleted && !v.filled {
		return v.actor.Process
	}
	return 0
}

// NoteReader tells the Score that a process has opened a file to read it.
func (s *Score) NoteReader(process int) {
	vs := s.vacancies
	vs.mu.Lock()
	defer vs.mu.Unlock()
	if len(vs.readers) >= vs.pruneAt {
		maps.DeleteFunc(vs.readers, func(id int, _ bool) bool { return unix.Kill(id, 0) == unix.ESRCH })
		vs.pruneAt = 2*len(vs.readers) + 256
	}
	vs.readers[process] = true
}

// withhold takes the removal of a record for a part of a save, if it is one.
func (s *Score) withhold(a Actor, at location) bool {
	if a.Process == 0 {
		return false
	}
	s.vacancies.mu.Lock()
	v, hasRead := s.vacancies.own(a, at.path), s.vacancies.readers[a.Process]
	s.vacancies.mu.Unlock()
	kind := withheld
	switch {
	case v != nil && v.kind != deleted:
		// Its save was refused, and like vim it removes what it wrote. The record is not that.
		kind = backedUp
	case hasRead || !slices.Contains([]string{"mv", "cp", "install", "tar", "bsdtar"}, proc.Program(a.Process)):
		// These remove a file that they have not read only to replace it.
		return false
	}
	r, err := s.existing(s.store, at)
	if err == nil {
		s.vacate(vacancy{kind: kind, actor: a, path: at.path, record: r})
	}
	return err == nil
}
