package rules

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/fsnotify/fsnotify"

	"ragtime/term/rescue"
)

// A save has several steps, between which the file is empty, cut short or absent. These are the
// quiet spells that end one.
const (
	settleWrite  = 15 * time.Millisecond
	settleRemove = 250 * time.Millisecond
)

// watched lists the paths whose change may change the rules.
func (e *Engine) watched() (dirs, files []string) {
	dirs = []string{e.home.dir}
	for _, file := range e.home.files {
		files = append(files, file.path)
	}
	if e.home.modules != nil {
		for name := range e.home.modules.Texts {
			files = append(files, filepath.Join(e.home.dir, name))
		}
	}
	for _, p := range e.projects {
		dirs = append(dirs, filepath.Join(p.dir, projectDir), ProjectRules(p.dir))
		files = append(files, filepath.Join(p.dir, teamFile))
		for name := range p.content {
			files = append(files, filepath.Join(p.dir, name))
		}
	}
	return dirs, files
}

// A watcher calls reload after a save. It watches a folder's parent only while the folder is missing:
// the home is such a parent, and each commit to the database in it would wake the server.
type watcher struct {
	disk   disk
	notify *fsnotify.Watcher
	err    error // why notify is nil
	// names are those that matter besides rule files: folders on the way, and the targets of links.
	names atomic.Pointer[map[string]bool]
}

func newWatcher(d disk, reload func()) *watcher {
	w := &watcher{disk: d}
	w.names.Store(new(map[string]bool))
	if w.notify, w.err = fsnotify.NewWatcher(); w.err == nil {
		rescue.Go("watching rules", func() { w.listen(rescue.Func("reloading rules", reload)) })
	}
	return w
}

func (w *watcher) listen(reload func()) {
	var settled <-chan time.Time
	for {
		select {
		case event, open := <-w.notify.Events:
			if !open {
				return
			}
			switch name := filepath.Base(event.Name); {
			case !isRuleFile(name) && !isModule(name) && !isMisnamed(name) && !(*w.names.Load())[name]:
			case event.Has(fsnotify.Remove | fsnotify.Rename):
				settled = time.After(settleRemove)
			default:
				settled = time.After(settleWrite)
			}
		case <-w.notify.Errors: //nolint:errcheck // whatever it is, events were lost
			settled = time.After(settleWrite)
		case <-settled:
			reload()
		}
	}
}

// follow watches these directories and those that hold these files, wherever links lead. For one
// that is missing, it watches the nearest above it.
func (w *watcher) follow(dirs, files []string) error {
	if w.err != nil {
		return watchError(w.err)
	}
	wanted, names := map[string]bool{}, map[string]bool{}
	for i, path := range slices.Concat(dirs, files) {
		found, err := w.disk.locate(path)
		if missing, ok := errors.AsType[*fs.PathError](err); ok {
			wanted[found], names[filepath.Base(missing.Path)] = true, true
		} else if err == nil && i < len(dirs) {
			wanted[found] = true
		} else if err == nil {
			wanted[filepath.Dir(found)] = true
		}
		names[filepath.Base(path)], names[filepath.Base(found)] = true, true
	}
	w.names.Store(&names)
	for _, dir := range w.notify.WatchList() {
		if !wanted[dir] {
			_ = w.notify.Remove(dir) // it may be gone already
		}
	}
	var failed error
	for dir := range wanted {
		if err := w.notify.Add(dir); err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
			failed = watchError(err)
		}
	}
	return failed
}

func watchError(err error) error {
	return fmt.Errorf("saved rule files load only on `rt rules list`, because they cannot be watched: %w", err)
}

func (w *watcher) close() {
	if w.err == nil {
		w.notify.Close()
	}
}
