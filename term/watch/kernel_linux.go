package watch

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// kernel is inotify.
type kernel struct {
	fd     int
	events *os.File
	buf    [4096]byte
}

func openKernel() (*kernel, error) {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return nil, fmt.Errorf("%w; raise fs.inotify.max_user_instances", err)
	}
	return &kernel{fd: fd, events: os.NewFile(uintptr(fd), "inotify")}, nil
}

// add gives the same id for a file that is watched already.
func (k *kernel) add(path string, info fs.FileInfo) (id int, err error) {
	mask := uint32(unix.IN_MODIFY | unix.IN_ATTRIB | unix.IN_DONT_FOLLOW)
	if info.IsDir() {
		mask = unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE
	}
	id, err = unix.InotifyAddWatch(k.fd, path, mask|unix.IN_MOVE_SELF|unix.IN_DELETE_SELF)
	if errors.Is(err, unix.ENOSPC) {
		err = errors.New("there are too many watches; raise fs.inotify.max_user_watches")
	}
	return id, err
}

func (k *kernel) remove(id int) { _, _ = unix.InotifyRmWatch(k.fd, uint32(id)) } // it may have gone with its file

// wait returns the watches that have something to tell. A negative id says that events were lost.
func (k *kernel) wait() (ids []int, err error) {
	n, err := k.events.Read(k.buf[:])
	const nameLength = 12 // its offset in an event, which starts with the id
	for rest := k.buf[:n]; len(rest) > 0; rest = rest[unix.SizeofInotifyEvent+binary.NativeEndian.Uint32(rest[nameLength:]):] {
		ids = append(ids, int(int32(binary.NativeEndian.Uint32(rest))))
	}
	return ids, err
}

func (k *kernel) close() { k.events.Close() }
