//go:build !linux

package config

import (
	"path/filepath"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"
)

// watchSaves calls saved after path, or the file that it links to, is written, replaced or removed.
func watchSaves(path string, saved func()) (stop func(), err error) {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	watch := func() []string {
		files := withTarget(path)
		for _, file := range files {
			_ = watcher.Add(filepath.Dir(file))
		}
		return files
	}
	files := watch()
	settled := time.AfterFunc(0, func() {})
	go func() {
		defer func() { settled.Stop() }()
		for {
			select {
			case event, open := <-watcher.Events:
				if !open {
					return
				}
				if slices.Contains(files, event.Name) {
					files = watch()
					settled.Stop()
					settled = time.AfterFunc(settle, saved)
				}
			case <-watcher.Errors:
			}
		}
	}()
	return func() { watcher.Close() }, nil
}
