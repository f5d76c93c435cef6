package proc

import (
	"encoding/binary"
	"fmt"
	"strings"

	"golang.org/x/sys/unix"
)

// Find describes the process with this id.
func Find(pid int) (Process, error) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return Process{}, fmt.Errorf("process %d: %w", pid, err)
	}
	const stopped = 4 // SSTOP; only SZOMB is greater
	return Process{
		PID:        pid,
		Parent:     int(info.Eproc.Ppid),
		Foreground: info.Eproc.Pgid == info.Eproc.Tpgid && info.Proc.P_stat < stopped,
		Born:       uint64(info.Proc.P_starttime.Nano()),
	}, nil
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

// OnExit calls f, on a goroutine of its own, when a process ends. The process
// need not be a child.
func OnExit(pid int, f func()) (cancel func(), err error) {
	queue, err := unix.Kqueue()
	if err != nil {
		return nil, fmt.Errorf("watch process %d: %w", pid, err)
	}
	unix.CloseOnExec(queue)
	exit := unix.Kevent_t{Ident: uint64(pid), Filter: unix.EVFILT_PROC, Flags: unix.EV_ADD, Fflags: unix.NOTE_EXIT}
	if _, err := unix.Kevent(queue, []unix.Kevent_t{exit}, nil, nil); err != nil {
		unix.Close(queue)
		return nil, fmt.Errorf("watch process %d: %w", pid, err)
	}
	return whenReadable(queue, f)
}
