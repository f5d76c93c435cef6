package proc

import (
	"encoding/binary"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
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
	table, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	if err != nil {
		slog.Warn("cannot list the processes", "error", err)
	}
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
	args, _ := startedWith(pid)
	return args
}

func environ(pid int) string {
	_, env := startedWith(pid)
	return strings.Join(env, "\x00")
}

// startedWith gives nothing for a process that has gone or is another user's.
func startedWith(pid int) (args, env []string) {
	// The count, the executable's path, padding, the arguments, the environment.
	data, _ := unix.SysctlRaw("kern.procargs2", pid)
	if len(data) < 4 {
		return nil, nil
	}
	_, rest, _ := strings.Cut(string(data[4:]), "\x00")
	words := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	count := min(int(binary.NativeEndian.Uint32(data)), len(words))
	return words[:count:count], words[count:]
}

// OwnTerminal returns a path that opens this process's controlling terminal in a way that other processes can use.
// A descriptor of /dev/tty would stand for the terminal of whoever reads it.
func OwnTerminal() (string, error) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", os.Getpid())
	if err != nil {
		return "", err
	}
	paths, _ := filepath.Glob("/dev/tty?*") // the pattern is valid
	for _, path := range paths {
		var device unix.Stat_t
		if unix.Stat(path, &device) == nil && device.Rdev == info.Eproc.Tdev {
			return path, nil
		}
	}
	return "", errors.New("it has no name in /dev")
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
