package home

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"ragtime/term/watch"
)

// WatchRemoval calls removed once if one of the files is deleted, as by `rm -r` of the home.
// It watches only their folders, and so leaves this process's locks on them alone.
func WatchRemoval(removed func(path string), paths ...string) (stop func(), err error) {
	var folders []string
	watched := map[string]fs.FileInfo{}
	for _, path := range paths {
		if watched[path], err = os.Stat(path); err != nil {
			return nil, fmt.Errorf("cannot watch the home: %w", err)
		}
		folders = append(folders, filepath.Dir(path))
	}
	var once sync.Once
	files, err := watch.NewFiles(0, func() {
		for path, was := range watched {
			if now, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || err == nil && !os.SameFile(was, now) {
				once.Do(func() { removed(path) })
			}
		}
	})
	if err != nil {
		return nil, err
	}
	if err := files.Follow(folders, nil); err != nil {
		files.Close()
		return nil, err
	}
	return files.Close, nil
}
