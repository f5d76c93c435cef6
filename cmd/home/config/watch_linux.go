package config

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"ragtime/term/rescue"
)

// watchSaves calls saved after path, or the file that it links to, is written, replaced or removed.
// It asks inotify itself because fsnotify cannot leave out write events, and the database beside
// the file would then wake the server for every page of every commit.
func watchSaves(path string, saved func()) (stop func(), err error) {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return nil, fmt.Errorf("watch %s: %w; raise fs.inotify.max_user_instances", path, err)
	}
	events := os.NewFile(uintptr(fd), "inotify")
	control, err := events.SyscallConn()
	if err != nil {
		return nil, err
	}
	watch := func() (names []string) {
		for _, file := range withTarget(path) {
			const mask = unix.IN_CLOSE_WRITE | unix.IN_CREATE | unix.IN_MOVE | unix.IN_DELETE
			_ = control.Control(func(fd uintptr) { _, _ = unix.InotifyAddWatch(int(fd), filepath.Dir(file), mask) })
			names = append(names, filepath.Base(file))
		}
		return names
	}
	names := watch()
	settled := time.NewTimer(0)
	rescue.Go("the watcher of the settings", func() {
		defer func() { settled.Stop() }()
		buf := make([]byte, 4096)
		for {
			n, err := events.Read(buf)
			if err != nil {
				return
			}
			for _, name := range names {
				if bytes.Contains(buf[:n], []byte(name+"\x00")) {
					names = watch()
					settled.Stop()
					settled = rescue.After(settle, "a reload of the settings", saved)
				}
			}
		}
	})
	return func() { events.Close() }, nil
}
