package proc

import (
	"encoding/binary"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"ragtime/term/rescue"
)

// Find describes the process with this id.
func Find(pid int) (Process, error) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return Process{}, fmt.Errorf("process %d: %w", pid, err)
	}
	return describe(info), nil
}

func describe(info *unix.KinfoProc) Process {
	const stopped, zombie = 4, 5
	p := Process{
		PID:        int(info.Proc.P_pid),
		Parent:     int(info.Eproc.Ppid),
		Foreground: info.Eproc.Pgid == info.Eproc.Tpgid && info.Proc.P_stat < stopped,
		Dead:       info.Proc.P_stat == zombie,
		Born:       uint64(info.Proc.P_starttime.Nano()),
	}
	p.Session, _ = unix.Getsid(p.PID)
	return p
}

// IDs lists the processes, also the dead.
func IDs() []int { return where(func(*unix.KinfoProc) bool { return true }) }

// Children lists the processes that this one has started.
func Children(pid int) []int {
	return where(func(info *unix.KinfoProc) bool { return int(info.Eproc.Ppid) == pid })
}

func where(wanted func(*unix.KinfoProc) bool) (ids []int) {
	table, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for i := range table {
		if info := &table[i]; info.Proc.P_pid > 0 && wanted(info) {
			ids = append(ids, int(info.Proc.P_pid))
		}
	}
	return ids
}

// Name returns the name of a process's program, or "".
func Name(pid int) string {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return ""
	}
	return unix.ByteSliceToString(info.Proc.P_comm[:])
}

// IsIn reports whether a path may lead to a process's current directory.
func IsIn(_ int, dir string) bool {
	_, err := os.Stat(dir)
	return err == nil
}

// Dir is proc_pidinfo(PROC_PIDVNODEPATHINFO), which x/sys does not wrap.
func Dir(pid int) string {
	const callPIDInfo, flavourVnodePaths = 2, 9
	var info [2]struct { // the current directory, then the root
		vnode [152]byte
		path  [1024]byte
	}
	_, _, errno := syscall.Syscall6(syscall.SYS_PROC_INFO, callPIDInfo, uintptr(pid), flavourVnodePaths, 0,
		uintptr(unsafe.Pointer(&info)), unsafe.Sizeof(info))
	if errno != 0 {
		return ""
	}
	return unix.ByteSliceToString(info[0].path[:])
}

// Args returns a process's command line.
func Args(pid int) []string {
	// The count, the executable's path, padding, the arguments, the environment.
	data := environ(pid)
	if len(data) < 4 {
		return nil
	}
	count := int(binary.NativeEndian.Uint32([]byte(data[:4])))
	_, rest, _ := strings.Cut(data[4:], "\x00")
	words := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	return words[:min(count, len(words))]
}

func environ(pid int) string {
	data, _ := unix.SysctlRaw("kern.procargs2", pid)
	return string(data)
}

// OnExit calls f, on a goroutine of its own, when a process ends. The process need not be a child.
// The wait holds a thread: the runtime's poller also asks to write, which a kqueue refuses.
func OnExit(pid int, f func()) (cancel func(), err error) {
	queue, err := unix.Kqueue() // no child inherits one
	if err != nil {
		return nil, fmt.Errorf("watch process %d: %w", pid, err)
	}
	exit := unix.Kevent_t{Ident: uint64(pid), Filter: unix.EVFILT_PROC, Flags: unix.EV_ADD, Fflags: unix.NOTE_EXIT}
	if _, err := unix.Kevent(queue, []unix.Kevent_t{exit, {Filter: unix.EVFILT_USER, Flags: unix.EV_ADD}}, nil, nil); err != nil {
		unix.Close(queue)
		return nil, fmt.Errorf("watch process %d: %w", pid, err)
	}
	// Once the wait is over this does nothing, and so never reaches a descriptor that is another's by then.
	cancel = sync.OnceFunc(func() {
		_, _ = unix.Kevent(queue, []unix.Kevent_t{{Filter: unix.EVFILT_USER, Fflags: unix.NOTE_TRIGGER}}, nil, nil)
	})
	rescue.Go("the end of a process", func() {
		events, err := make([]unix.Kevent_t, 1), error(unix.EINTR)
		for errors.Is(err, unix.EINTR) {
			_, err = unix.Kevent(queue, nil, events, nil)
		}
		cancel()
		if unix.Close(queue); err != nil {
			slog.Warn("a process's exit will go unnoticed", "pid", pid, "error", err)
		} else if events[0].Filter == unix.EVFILT_PROC {
			f()
		}
	})
	return cancel, nil
}

// Program is Name, which here gives a script's interpreter already.
func Program(pid int) string { return Name(pid) }
