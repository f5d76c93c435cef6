//go:build !linux

package config

import (
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"

	"ragtime/term/rescue"
)

// watchSaves calls saved after path, or the file that it links to, is written, replaced or removed.
func watchSaves(path string, saved func()) (stop func(), err error) {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, fmt.Errorf("cannot watch %s: %w", path, err)
	}
	watch := func() []string {
		files := withTarget(path)
		for _, file := range files {
			_ = watcher.Add(filepath.Dir(file))
		}
		return files
	}
	files := watch()
	rescue.Go("the watcher of the settings", func() {
		var settled <-chan time.Time
		for {
			select {
			case event, open := <-watcher.Events:
				if !open {
					return
				}
				if slices.Contains(files, event.Name) {
					files, settled = watch(), time.After(settle)
				}
			case <-watcher.Errors: // events were lost
				settled = time.After(settle)
			case <-settled:
				rescue.Do("a reload of the settings", saved)
			}
		}
	})
	return func() { watcher.Close() }, nil
}
