package home

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"

	"github.com/fsnotify/fsnotify"

	"ragtime/term/rescue"
)

// WatchRemoval calls removed once if one of the files is deleted, as by `rm -r` of the home.
func WatchRemoval(removed func(path string), paths ...string) (stop func(), err error) {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, fmt.Errorf("cannot watch the home: %w", err)
	}
	watched := map[string]fs.FileInfo{}
	for _, path := range paths {
		watched[path], err = os.Stat(path)
		if err = errors.Join(err, watcher.Add(path)); err != nil {
			watcher.Close()
			return nil, fmt.Errorf("cannot watch %s: %w", path, err)
		}
	}
	rescue.Go("the watcher of the home", func() {
		for {
			select {
			case err, open := <-watcher.Errors:
				if !open {
					return
				}
				slog.Warn("watching the home", "err", err) // events were lost, so look anyway
			case _, open := <-watcher.Events:
				if !open {
					return
				}
			}
			// While a file is open, Linux reports its deletion only as a change of its attributes.
			for path, was := range watched {
				if now, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || err == nil && !os.SameFile(was, now) {
					removed(path)
					return
				}
			}
		}
	})
	return func() { watcher.Close() }, nil
}
