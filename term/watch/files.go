package watch

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"ragtime/term/rescue"
)

// midSave is how long a file may be absent or empty between the steps of a save.
const midSave = 250 * time.Millisecond

// Files tells of changes on disk. It asks of the kernel only what macOS can say: that some entry of a folder
// came or went, or that a given file changed. So writes to a database wake no watcher of its folder.
//
// On macOS a watched file is held open, and closing it drops all of this process's fcntl locks on it.
// Never have it watch a database.
type Files struct {
	settle  time.Duration
	settled *time.Timer

	mu     sync.Mutex
	kernel *kernel // nil once closed
	interest
	seen    map[string]fs.FileInfo
	watches map[int]bool // true for a file
}

type interest struct {
	paths []string
	only  func(name string) bool
}

func (i interest) covers(path string) bool {
	return slices.Contains(i.paths, path) || i.only != nil && i.only(filepath.Base(path)) && slices.Contains(i.paths, filepath.Dir(path))
}

// NewFiles calls changed, on a goroutine of its own, when all has been quiet for settle after a change.
func NewFiles(settle time.Duration, changed func()) (*Files, error) {
	k, err := openKernel()
	if err != nil {
		return nil, fmt.Errorf("cannot watch files: %w", err)
	}
	f := &Files{settle: settle, settled: rescue.After(time.Hour, "a change on disk", changed), kernel: k}
	f.settled.Stop()
	rescue.Go("watching files", func() {
		ids, err := k.wait()
		for ; err == nil; ids, err = k.wait() {
			f.heard(ids)
		}
		if !errors.Is(err, os.ErrClosed) {
			slog.Error("changes to files will go unnoticed", "error", err)
		}
	})
	return f, nil
}

// Follow replaces what is watched. In a folder, any entry that comes or goes is a change. If only is given, just the
// entries that it accepts count, and so do writes to them. A path that is missing or may not be read is tried again
// after each change to the others. A link to a file is not followed.
func (f *Files) Follow(paths []string, only func(name string) bool) error {
	next := interest{only: only}
	for _, path := range paths {
		next.paths = append(next.paths, filepath.Clean(path))
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.look(next, false)
}

// Close ends the watching. A call of changed that is due already may still come.
func (f *Files) Close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.kernel != nil {
		f.settled.Stop()
		f.kernel.close()
		f.kernel = nil
	}
}

func (f *Files) heard(ids []int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	changed := f.only == nil || slices.ContainsFunc(ids, func(id int) bool { return id < 0 || f.watches[id] })
	if err := f.look(f.interest, changed); err != nil {
		slog.Warn("a change will go unnoticed", "error", err)
	}
}

// look watches what is there now, and compares it with the last look.
func (f *Files) look(next interest, changed bool) error {
	if f.kernel == nil {
		return nil
	}
	s := survey{kernel: f.kernel, seen: map[string]fs.FileInfo{}, watches: map[int]bool{}}
	for _, path := range next.paths {
		if s.add(path) && next.only != nil {
			s.addEntries(path, next.only)
		}
	}
	for id := range f.watches {
		if _, kept := s.watches[id]; !kept {
			f.kernel.remove(id)
		}
	}
	settle := f.settle
	for _, seen := range []map[string]fs.FileInfo{f.seen, s.seen} {
		for path := range seen {
			if now := s.seen[path]; !same(f.seen[path], now) && f.covers(path) && next.covers(path) {
				if changed = true; next.only != nil && (now == nil || now.Mode().IsRegular() && now.Size() == 0) {
					settle = max(settle, midSave)
				}
			}
		}
	}
	if f.interest, f.seen, f.watches = next, s.seen, s.watches; changed {
		f.settled.Reset(settle)
	}
	return s.err
}

func same(a, b fs.FileInfo) bool {
	return a != nil && b != nil && os.SameFile(a, b) && (a.IsDir() || a.Size() == b.Size() && a.ModTime().Equal(b.ModTime()))
}

// survey is one look.
type survey struct {
	kernel  *kernel
	seen    map[string]fs.FileInfo
	watches map[int]bool
	err     error
}

func (s *survey) failed(path string, err error) bool {
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) && !errors.Is(err, syscall.ENOTDIR) {
		s.err = fmt.Errorf("cannot watch %s: %w", path, err)
	}
	return err != nil
}

// add reports whether the path leads to a folder.
func (s *survey) add(path string) bool {
	info, err := os.Stat(path + "/.")
	if err != nil {
		s.addEntry(path)
		return false
	}
	s.seen[path] = info
	s.watch(path, info)
	return true
}

// addEntries touches no entry that is not asked for, since one may be this process's own mount.
func (s *survey) addEntries(dir string, only func(name string) bool) {
	entries, err := os.ReadDir(dir)
	s.failed(dir, err)
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); only(entry.Name()) && s.seen[path] == nil {
			s.addEntry(path)
		}
	}
}

func (s *survey) addEntry(path string) {
	if info, err := os.Lstat(path); !s.failed(path, err) {
		if s.seen[path] = info; info.Mode().IsRegular() {
			s.watch(path, info)
		}
	}
}

func (s *survey) watch(path string, info fs.FileInfo) {
	if id, err := s.kernel.add(path, info); !s.failed(path, err) {
		s.watches[id] = !info.IsDir()
	}
}

// Saves calls saved after a file, or the one that it links to, is written, replaced or removed.
// If akin is given, the files beside it whose names that accepts count too.
func Saves(path string, akin func(name string) bool, settle time.Duration, saved func()) (stop func(), err error) {
	var files *Files
	follow := func() error {
		target, err := filepath.EvalSymlinks(path)
		if missing, ok := errors.AsType[*fs.PathError](err); ok { // as in the middle of a save
			target = missing.Path
		} else if err != nil {
			target = path
		}
		return files.Follow([]string{filepath.Dir(path), filepath.Dir(target)}, func(name string) bool {
			return name == filepath.Base(path) || name == filepath.Base(target) || akin != nil && akin(name)
		})
	}
	files, err = NewFiles(settle, func() {
		if err := follow(); err != nil {
			slog.Warn("a save will go unnoticed", "error", err)
		}
		saved()
	})
	if err != nil {
		return nil, err
	}
	if err := follow(); err != nil {
		files.Close()
		return nil, err
	}
	return files.Close, nil
}
