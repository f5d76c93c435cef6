package proc

import (
	"encoding/binary"
	"fmt"
	"os"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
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

// Program is Name, which here gives a script's interpreter already.
func Program(pid int) string { return Name(pid) }
