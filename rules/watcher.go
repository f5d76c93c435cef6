package rules

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"ragtime/rules/yamlfile"
	"ragtime/term/watch"
)

// settle is the quiet spell that ends a save of several steps.
const settle = 15 * time.Millisecond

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

// A watcher calls reload after a save.
type watcher struct {
	disk  disk
	files *watch.Files
	err   error // why files is nil
}

func newWatcher(d disk, reload func()) *watcher {
	files, err := watch.NewFiles(settle, reload)
	return &watcher{d, files, err}
}

// follow watches these directories and those that hold these files, wherever links lead. For one
// that is missing, it watches the nearest above it.
func (w *watcher) follow(dirs, files []string) error {
	if w.err != nil {
		return watchError(w.err)
	}
	// names are those that matter besides rule files: folders on the way, and the targets of links.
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
	err := w.files.Follow(slices.Collect(maps.Keys(wanted)), func(name string) bool {
		return names[name] || isRuleFile(name) || isModule(name) || isMisnamed(name) || yamlfile.NearlyNamed(name, filepath.Base(teamFile))
	})
	if err != nil {
		return watchError(err)
	}
	return nil
}

func watchError(err error) error {
	return fmt.Errorf("saved rule files load only on `rt rules list`, because they cannot be watched: %w", err)
}

func (w *watcher) close() {
	if w.err == nil {
		w.files.Close()
	}
}
