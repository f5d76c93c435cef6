package score

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ragtime/term"
	"ragtime/term/rescue"
)

// A scratch file that is closed and not renamed is probably a record that was
// given the wrong name. Its writer is told, a copy is kept, and later it goes.
const (
	reportAfter = 2 * time.Second
	dropAfter   = 30 * time.Minute
	maxUnsaved  = 1000 // copies kept
)

// settle sets a file's timer, or frees its bytes, after a change to its name or
// its number of opens. The caller holds the lock.
func (sf *scratchFiles) settle(f *scratchFile) {
	if f.timer != nil {
		f.timer.Stop()
	}
	switch {
	case f.opens > 0 || sf.closed:
	case f.path == "":
		sf.bytes -= int64(len(f.data))
		f.data = nil
	case f.reported:
		f.timer = rescue.After(dropAfter, "dropping a scratch file", func() {
			sf.mu.Lock()
			defer sf.mu.Unlock()
			if f.reported && f.opens == 0 {
				sf.unlink(f)
			}
		})
	default:
		f.timer = rescue.After(reportAfter, "reporting a scratch file", func() { sf.report(f) })
	}
}

// dropOldest makes room at the cost of a file that has been reported and kept.
func (sf *scratchFiles) dropOldest() bool {
	var oldest *scratchFile
	for _, f := range sf.files {
		if f.reported && f.opens == 0 && (oldest == nil || f.modified.Before(oldest.modified)) {
			oldest = f
		}
	}
	sf.unlink(oldest)
	return oldest != nil
}

func (sf *scratchFiles) report(f *scratchFile) {
	sf.mu.Lock()
	if f.path == "" || f.reported || f.opens > 0 && !sf.closed {
		sf.mu.Unlock()
		return
	}
	p, writer := f.path, f.writer
	kept := sf.keep(p, f.data) // under the lock: once reported, the file may be dropped
	f.reported = true
	sf.settle(f)
	sf.mu.Unlock()

	if name := path.Base(p); !isEditorsOwn(name) {
		reason := Errorf(Invalid, "%v. Rename it to save it%s", notRecordName(p), kept)
		sf.s.refuse(writer, Entry{Op: OpWrite, Path: p}, reason)
	}
}

// isEditorsOwn recognises the files that editors and file managers leave on purpose.
func isEditorsOwn(name string) bool {
	return slices.ContainsFunc([]string{"*~", ".*.sw[a-p]", "#*#", ".#*", ".DS_Store", "._*"}, func(pattern string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	})
}

// keep copies bytes that were not saved as a record to the unsaved folder, and
// returns the end of a sentence that says where.
func (sf *scratchFiles) keep(p string, data []byte) string {
	if sf.unsaved == "" || len(bytes.TrimSpace(data)) == 0 {
		return ""
	}
	name, err := sf.writeUnsaved(p, data)
	if err != nil {
		sf.s.log.Error("cannot keep an unsaved file", "path", p, "error", err)
		return fmt.Sprintf("; no copy could be kept: %v", err)
	}
	return "; a copy is in " + name
}

func (sf *scratchFiles) writeUnsaved(p string, data []byte) (string, error) {
	if err := os.MkdirAll(sf.unsaved, 0o700); err != nil {
		return "", err
	}
	old, _ := os.ReadDir(sf.unsaved)
	if old = slices.DeleteFunc(old, fs.DirEntry.IsDir); len(old) >= maxUnsaved {
		_ = os.Remove(filepath.Join(sf.unsaved, old[0].Name())) // names sort by time
	}
	flat := term.SafeLine(strings.NewReplacer("/", "_", "*", "_").Replace(p))
	f, err := os.CreateTemp(sf.unsaved, fmt.Sprintf("%s-*-%.50s", timestamp(), flat))
	if err != nil {
		return "", err
	}
	_, err = f.Write(data)
	if err = errors.Join(err, f.Close()); err != nil {
		_ = os.Remove(f.Name()) // half a copy would pass for a whole one
	}
	return f.Name(), err
}

func timestamp() string { return time.Now().UTC().Format("20060102T150405") }

// Uncover empties the folder that the tree is about to be mounted on. What was
// written there while nothing was mounted goes to the unsaved folder, and is reported.
func (s *Score) Uncover(mountPoint string) error {
	entries, err := os.ReadDir(mountPoint)
	if len(entries) == 0 {
		return err
	}
	var files []string
	_ = fs.WalkDir(os.DirFS(mountPoint), ".", func(p string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() {
			files = append(files, p)
		}
		return nil // what cannot be listed is moved all the same
	})
	if err := os.MkdirAll(s.scratch.unsaved, 0o700); err != nil {
		return err
	}
	kept, err := os.MkdirTemp(s.scratch.unsaved, timestamp()+"-unmounted-")
	if err != nil {
		return err
	}
	for _, e := range entries {
		err = errors.Join(err, os.Rename(filepath.Join(mountPoint, e.Name()), filepath.Join(kept, e.Name())))
	}
	if err != nil {
		return err
	}
	const named = 10
	for i, p := range files[:min(len(files), named)] {
		reason := "it was written while the tree was not mounted, so no rule has seen it; it is now " + filepath.Join(kept, p)
		if i == named-1 && len(files) > named {
			reason += fmt.Sprintf(", with %d more", len(files)-named)
		}
		_ = s.refuseAt(Actor{Name: Human}, Entry{Op: OpWrite, Path: p}, Errorf(Rejected, "%s", reason))
	}
	return nil
}

// close reports and keeps every file that is left.
func (sf *scratchFiles) close() {
	sf.mu.Lock()
	sf.closed = true
	files := slices.SortedFunc(maps.Values(sf.files), func(a, b *scratchFile) int { return cmp.Compare(a.number, b.number) })
	for _, f := range files {
		sf.settle(f)
	}
	sf.mu.Unlock()
	for _, f := range files {
		sf.report(f)
	}
}
