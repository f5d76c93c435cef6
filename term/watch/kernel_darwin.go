package watch

import (
	"errors"
	"io/fs"
	"log/slog"
	"os"

	"golang.org/x/sys/unix"
)

// kernel is a kqueue. An id is a descriptor of what is watched.
type kernel struct {
	queue int
	open  map[int]fs.FileInfo
}

func openKernel() (*kernel, error) {
	queue, err := unix.Kqueue() // no child inherits one
	if err != nil {
		return nil, err
	}
	k := &kernel{queue: queue, open: map[int]fs.FileInfo{}}
	if err := k.change(unix.Kevent_t{Filter: unix.EVFILT_USER, Flags: unix.EV_ADD}); err != nil {
		return nil, errors.Join(err, unix.Close(queue))
	}
	return k, nil
}

func (k *kernel) change(event unix.Kevent_t) error {
	_, err := unix.Kevent(k.queue, []unix.Kevent_t{event}, nil, nil)
	return err
}

// add gives the same id for a file that is watched already.
func (k *kernel) add(path string, info fs.FileInfo) (id int, err error) {
	for fd, known := range k.open {
		if os.SameFile(known, info) {
			return fd, nil
		}
	}
	fd, err := unix.Open(path, unix.O_EVTONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return 0, err
	}
	const notes = unix.NOTE_WRITE | unix.NOTE_EXTEND | unix.NOTE_ATTRIB | unix.NOTE_DELETE | unix.NOTE_RENAME | unix.NOTE_REVOKE
	if err := k.change(unix.Kevent_t{Ident: uint64(fd), Filter: unix.EVFILT_VNODE, Flags: unix.EV_ADD | unix.EV_CLEAR, Fflags: notes}); err != nil {
		return 0, errors.Join(err, unix.Close(fd))
	}
	k.open[fd] = info
	return fd, nil
}

func (k *kernel) remove(id int) {
	delete(k.open, id)
	unix.Close(id)
}

// wait returns the watches that have something to tell. It holds a thread: the runtime's poller also asks to
// write, which a kqueue refuses.
func (k *kernel) wait() (ids []int, err error) {
	events := make([]unix.Kevent_t, 16)
	n, err := unix.Kevent(k.queue, nil, events, nil)
	if errors.Is(err, unix.EINTR) {
		return k.wait()
	} else if err != nil {
		return nil, err
	}
	for _, event := range events[:n] {
		if event.Filter == unix.EVFILT_USER {
			unix.Close(k.queue)
			return nil, os.ErrClosed
		}
		ids = append(ids, int(event.Ident))
	}
	return ids, nil
}

// close leaves the queue to wait, which might else come to use a descriptor that is another's by then.
func (k *kernel) close() {
	for id := range k.open {
		k.remove(id)
	}
	if err := k.change(unix.Kevent_t{Filter: unix.EVFILT_USER, Fflags: unix.NOTE_TRIGGER}); err != nil {
		slog.Warn("a watcher of files cannot be ended", "error", err)
	}
}
