package scoretest

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"ragtime/score"
)

// model is jobs/ as a few maps, written for plainness and sharing no code with
// the Score. Each method returns the code that the operation must give.
type model struct {
	jobs    map[string]*job     // by id
	scratch map[string]*content // by path
}

type job struct {
	dir     string
	value   int
	changes []change // since it was made
}

type change struct {
	actor   string
	version int64 // learnt from the tree afterwards
}

// content is what a file is written with.
type content struct {
	text    string
	value   int
	version int64      // the updated_at that it carries, if any
	fault   score.Code // why it is no body, if it is not
}

const ok = score.Code("")

func split(p string) (dir, id string, isRecord bool) {
	id, isRecord = strings.CutSuffix(path.Base(p), ".json")
	return path.Base(path.Dir(p)), id, isRecord
}

func (m *model) at(p string) *job {
	if dir, id, isRecord := split(p); isRecord && m.jobs[id] != nil && m.jobs[id].dir == dir {
		return m.jobs[id]
	}
	return nil
}

func (j *job) last() *change { return &j.changes[len(j.changes)-1] }

// staleFor reports whether someone else has changed the job since a version.
func (j *job) staleFor(actor string, version int64) bool {
	return version != 0 && slices.ContainsFunc(j.changes, func(c change) bool { return c.version > version && c.actor != actor })
}

func (m *model) put(actor, dir, id string, value int) score.Code {
	j := m.jobs[id]
	if j == nil {
		j = &job{}
		m.jobs[id] = j
	}
	if j.dir != dir || j.value != value {
		j.dir, j.value, j.changes = dir, value, append(j.changes, change{actor: actor})
	}
	return ok
}

func (m *model) write(actor, p string, d *content) score.Code {
	dir, id, isRecord := split(p)
	old := m.jobs[id]
	switch {
	case dir == "shut":
		return score.ReadOnly
	case !isRecord:
		m.scratch[p] = d
		return ok
	case d.fault == score.Invalid:
		return d.fault
	case old != nil && old.staleFor(actor, d.version):
		return score.Stale
	case old != nil && old.last().actor != actor && old.last().version != d.version:
		return score.Exists
	case d.fault != ok:
		return d.fault
	}
	return m.put(actor, dir, id, d.value)
}

func (m *model) remove(p string) score.Code {
	_, id, _ := split(p)
	switch {
	case m.at(p) != nil:
		delete(m.jobs, id)
	case m.scratch[p] != nil:
		delete(m.scratch, p)
	default:
		return score.NotFound
	}
	return ok
}

func (m *model) rename(actor, from, to string) score.Code {
	j, d := m.at(from), m.scratch[from]
	_, fromID, _ := split(from)
	dir, id, isRecord := split(to)
	switch old := m.jobs[id]; {
	case j == nil && d == nil:
		return score.NotFound
	case dir == "shut":
		return score.ReadOnly
	case d != nil:
		code := m.write(actor, to, d)
		if code == ok {
			delete(m.scratch, from)
		}
		return code
	case id == fromID:
		return m.put(actor, dir, id, j.value)
	case !isRecord:
		panic("the model does not follow backups")
	case old != nil && old.dir != dir:
		return score.Exists
	case old != nil && old.staleFor(actor, j.last().version):
		return score.Stale
	case old != nil && old.last().actor != actor:
		return score.Exists
	}
	delete(m.jobs, fromID)
	return m.put(actor, dir, id, j.value)
}

func (m *model) list(dir string) (names []string) {
	for id, j := range m.jobs {
		if j.dir == dir {
			names = append(names, id+".json")
		}
	}
	for p := range m.scratch {
		if path.Dir(p) == "jobs/"+dir {
			names = append(names, path.Base(p))
		}
	}
	slices.Sort(names)
	return names
}

func (j *job) text(id string) string {
	return fmt.Sprintf("{\n  \"id\": %q,\n  \"state\": %q,\n  \"updated_at\": %d,\n  \"value\": %d\n}\n", id, j.dir, j.last().version, j.value)
}
