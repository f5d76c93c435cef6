package score

import (
	"bytes"
	"os"
	"path"
	"sync"
	"time"
)

// The limits of scratch files and dot-directories.
const (
	maxScratchFiles = 256
	maxScratchBytes = 64 << 20
)

// scratchFiles are the files in directories of records that are not records:
// editors' backups and swap files, and the temporary file of an atomic save.
// They live in memory, raise no event, and behave as ordinary files.
type scratchFiles struct {
	s       *Score
	unsaved string // the folder for those left behind

	mu     sync.Mutex
	files  map[string]*scratchFile // by path
	dirs   map[string]bool
	bytes  int64
	count  uint64
	closed bool
}

type scratchFile struct {
	number uint64

	// Guarded by scratchFiles.mu.
	path     string // "" once it has none
	data     buffer
	modified time.Time
	writer   Actor
	opens    int
	promoted bool        // it was renamed to a record
	reported bool        // as left behind, since it last changed
	timer    *time.Timer // to report it, then to drop it
}

func newScratchFiles(s *Score, unsaved string) *scratchFiles {
	return &scratchFiles{s: s, unsaved: unsaved, files: map[string]*scratchFile{}, dirs: map[string]bool{}}
}

func (sf *scratchFiles) get(p string) *scratchFile {
	sf.mu.Lock()
	defer sf.mu.Unlock()
	return sf.files[p]
}

func (sf *scratchFiles) stat(f *scratchFile) (size int64, modified time.Time) {
	sf.mu.Lock()
	defer sf.mu.Unlock()
	return int64(len(f.data)), f.modified
}

func (sf *scratchFiles) list(dir string) (entries []DirEntry) {
	sf.mu.Lock()
	defer sf.mu.Unlock()
	for p := range sf.files {
		if path.Dir(p) == dir {
			entries = append(entries, DirEntry{Name: path.Base(p)})
		}
	}
	for p := range sf.dirs {
		if path.Dir(p) == dir {
			entries = append(entries, DirEntry{Name: path.Base(p), Dir: true})
		}
	}
	return entries
}

func (sf *scratchFiles) open(a Actor, p string, flag int) (Handle, error) {
	sf.mu.Lock()
	defer sf.mu.Unlock()
	f := sf.files[p]
	switch {
	case f != nil && flag&os.O_EXCL != 0:
		return nil, Errorf(Exists, "%s exists already", p)
	case f == nil && flag&os.O_CREATE == 0:
		return nil, Errorf(NotFound, "%s does not exist", p)
	case f == nil && len(sf.files) >= maxScratchFiles && !sf.dropOldest():
		return nil, Errorf(NoSpace, "the tree holds %d files that are not records, which is the limit: a record's name ends in %s",
			maxScratchFiles, extension)
	case f == nil:
		sf.count++
		f = &scratchFile{number: sf.count, path: p, modified: time.Now(), writer: a}
		sf.files[p] = f
	case flag&os.O_TRUNC != 0:
		if err := sf.resize(f, a, 0); err != nil {
			return nil, err
		}
	}
	f.opens++
	return &scratchHandle{sf: sf, f: f, actor: a, appending: flag&os.O_APPEND != 0}, nil
}

// resize is the start of every change to a file's bytes.
func (sf *scratchFiles) resize(f *scratchFile, a Actor, size int64) error {
	grow := size - int64(len(f.data))
	switch {
	case f.promoted:
		return Errorf(Stale, "the file became a record while it was open: finish writing before you rename it")
	case size > MaxFile || size < 0:
		return errTooLarge
	case sf.bytes+grow > maxScratchBytes:
		return Errorf(NoSpace, "files that are not records may take %d MiB in all", maxScratchBytes>>20)
	}
	sf.bytes += grow
	f.data.resize(size)
	f.modified, f.writer, f.reported = time.Now(), a, false
	return nil
}

// copy makes a scratch file with this content, in place of any other.
func (sf *scratchFiles) copy(a Actor, p string, content []byte) error {
	sf.remove(p)
	h, err := sf.open(a, p, os.O_WRONLY|os.O_CREATE)
	if err != nil {
		return err
	}
	defer h.Close()
	return h.WriteAt(content, 0)
}

// promote saves a file's content as a record, and removes the file if that succeeds.
func (sf *scratchFiles) promote(p string, save func([]byte) error) error {
	sf.mu.Lock()
	f := sf.files[p]
	if f == nil {
		sf.mu.Unlock()
		return Errorf(NotFound, "%s does not exist", p)
	}
	data := bytes.Clone(f.data)
	sf.mu.Unlock()
	if err := save(data); err != nil {
		return err
	}
	sf.mu.Lock()
	defer sf.mu.Unlock()
	f.promoted = true
	sf.unlink(f)
	return nil
}

func (sf *scratchFiles) rename(from, to string) error {
	sf.mu.Lock()
	defer sf.mu.Unlock()
	f := sf.files[from]
	if f == nil {
		return Errorf(NotFound, "%s does not exist", from)
	}
	if from != to {
		sf.unlink(sf.files[to])
		delete(sf.files, from)
		f.path, f.reported, sf.files[to] = to, false, f
		sf.settle(f)
	}
	return nil
}

func (sf *scratchFiles) remove(p string) bool {
	sf.mu.Lock()
	defer sf.mu.Unlock()
	f := sf.files[p]
	sf.unlink(f)
	return f != nil
}

func (sf *scratchFiles) unlink(f *scratchFile) {
	if f != nil && f.path != "" {
		delete(sf.files, f.path)
		f.path = ""
		sf.settle(f)
	}
}

func (sf *scratchFiles) hasDir(p string) bool {
	sf.mu.Lock()
	defer sf.mu.Unlock()
	return sf.dirs[p]
}

func (sf *scratchFiles) mkdir(p string) error {
	sf.mu.Lock()
	defer sf.mu.Unlock()
	if len(sf.dirs) >= maxScratchFiles {
		return Errorf(NoSpace, "the tree holds %d dot-directories, which is the limit", maxScratchFiles)
	}
	sf.dirs[p] = true
	return nil
}

func (sf *scratchFiles) rmdir(p string) bool {
	sf.mu.Lock()
	defer sf.mu.Unlock()
	had := sf.dirs[p]
	delete(sf.dirs, p)
	return had
}

type scratchHandle struct {
	sf        *scratchFiles
	f         *scratchFile
	actor     Actor
	appending bool
}

func (h *scratchHandle) ReadAt(p []byte, offset int64) (int, error) {
	h.sf.mu.Lock()
	defer h.sf.mu.Unlock()
	return h.f.data.readAt(p, offset)
}

func (h *scratchHandle) WriteAt(p []byte, offset int64) error {
	return h.change(func() error {
		size := int64(len(h.f.data))
		if h.appending {
			offset = size
		}
		err := h.sf.resize(h.f, h.actor, max(size, min(offset, MaxFile)+int64(len(p))))
		if err == nil && len(p) > 0 {
			h.f.data.writeAt(p, offset)
		}
		return err
	})
}

func (h *scratchHandle) Truncate(size int64) error {
	return h.change(func() error { return h.sf.resize(h.f, h.actor, size) })
}

func (h *scratchHandle) change(f func() error) error {
	p, err := func() (string, error) {
		h.sf.mu.Lock()
		defer h.sf.mu.Unlock()
		return h.f.path, f()
	}()
	return h.sf.s.refuseAt(h.actor, Entry{Op: OpWrite, Path: p}, err)
}

func (h *scratchHandle) Size() int64 {
	size, _ := h.sf.stat(h.f)
	return size
}

func (h *scratchHandle) Touch() error     { return nil }
func (h *scratchHandle) Flush(bool) error { return nil }

func (h *scratchHandle) Close() {
	h.sf.mu.Lock()
	defer h.sf.mu.Unlock()
	h.f.opens--
	h.sf.settle(h.f)
}
