package jobs

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"ragtime/term/pty"
)

const (
	statusName = "status.json"
	logName    = "output.log"
)

// A shelf holds ended jobs of one kind. A job pushes out only those of its own, so that the many small steps in git cost no log that matters.
type shelf int

const (
	steps    shelf = iota // functions of the server that went well
	programs              // and the functions that did not
	kept
	shelves
)

// room is how many jobs stay readable on a shelf.
func (s shelf) room() int {
	if s == kept {
		return 500
	}
	return 100
}

func (r Result) shelf() shelf {
	switch {
	case r.Kept:
		return kept
	case r.Outcome == OK && r.isHandler():
		return steps
	}
	return programs
}

func (r *Runner) path(names ...string) string {
	return filepath.Join(r.options.Dir, filepath.Join(names...))
}

// recover takes over the folders of an earlier server. A job that had not ended is lost.
func (r *Runner) recover() error {
	folders, err := os.ReadDir(r.options.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	r.owner.Unmark()
	if err := pty.EndPlain(killGrace, pty.Tree{Mark: r.owner.Mark(0)}); err != nil {
		r.options.Log.Error("cannot end the last server's jobs", "error", err)
	}
	for _, folder := range folders {
		j := &job{Result: Result{Status: -1}}
		data, _ := os.ReadFile(r.path(folder.Name(), statusName))
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.UseNumber()
		_ = decoder.Decode(&j.Result) // a crash may have cut it short
		if j.ID = folder.Name(); j.Outcome == "" {
			r.finish(j, r.openLog(j.ID), errLost)
		}
		r.jobs[j.ID], r.ended[j.shelf()] = j, append(r.ended[j.shelf()], j.ID)
	}
	for _, ids := range r.ended {
		slices.SortFunc(ids, func(a, b string) int { return r.jobs[a].Ended.Compare(r.jobs[b].Ended) })
	}
	return err
}

// adopt lists a job. One that an earlier server began takes the result that is in its folder.
func (r *Runner) adopt(j *job, begun bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if old := r.jobs[j.ID]; old != nil {
		r.ended[old.shelf()] = slices.DeleteFunc(r.ended[old.shelf()], func(id string) bool { return id == j.ID })
		if spec := j.Spec; begun {
			j.Result = old.Result
			j.Spec = spec
		}
	}
	r.jobs[j.ID] = j
}

// update changes a job's status, and saves it.
func (r *Runner) update(j *job, change func()) {
	r.mu.Lock()
	change()
	status := j.Result
	r.mu.Unlock()
	if err := os.WriteFile(r.path(j.ID, statusName), status.encode(), 0o600); err != nil {
		r.options.Log.Warn("cannot save a job's status", "job", j.ID, "error", err)
	}
}

func (r Result) encode() []byte {
	data, _ := json.MarshalIndent(r, "", "  ") // it came from JSON
	return append(data, '\n')
}

// retire hands a job that has been reported to retention.
func (r *Runner) retire(j *job) {
	r.mu.Lock()
	ids := append(r.ended[j.shelf()], j.ID)
	over := max(0, len(ids)-j.shelf().room())
	dropped := ids[:over]
	j.Output, r.ended[j.shelf()] = "", ids[over:]
	for _, id := range dropped {
		delete(r.jobs, id)
	}
	r.mu.Unlock()
	for _, id := range dropped {
		if err := os.RemoveAll(r.path(id)); err != nil {
			r.options.Log.Warn("cannot remove an old job", "job", id, "error", err)
		}
	}
}

// IDs lists the jobs that wait, run or have lately ended.
func (r *Runner) IDs() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Keys(r.jobs))
}

// Status returns a job's status as JSON, or nil. Until it ends, the outcome is queued or running.
func (r *Runner) Status(id string) []byte {
	r.mu.Lock()
	defer r.mu.Unlock()
	j := r.jobs[id]
	if j == nil {
		return nil
	}
	status := j.Result
	if status.Outcome == "" && status.Started.IsZero() {
		status.Outcome = "queued"
	}
	status.Outcome = cmp.Or(status.Outcome, "running")
	return status.encode()
}

// Log is the path of a job's log, which may not exist yet. It reads the file as it is at each call.
type Log string

// Log returns a job's log.
func (r *Runner) Log(id string) Log { return Log(r.path(id, logName)) }

// Size is the number of bytes so far.
func (l Log) Size() int64 {
	info, err := os.Stat(string(l))
	if err != nil {
		return 0
	}
	return info.Size()
}

// ReadAt reads what there is at an offset.
func (l Log) ReadAt(p []byte, offset int64) (int, error) {
	file, err := os.Open(string(l))
	if err != nil {
		return 0, io.EOF
	}
	defer file.Close()
	return file.ReadAt(p, offset)
}

func (r *Runner) tail(id string) string {
	log, p := r.Log(id), make([]byte, tailSize)
	n, _ := log.ReadAt(p, max(0, log.Size()-tailSize))
	return asText(p[:n])
}
