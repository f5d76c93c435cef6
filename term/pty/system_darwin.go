package pty

import (
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	getTermios = unix.TIOCGETA
	setTermios = unix.TIOCSETA
)

func executable() (string, error) { return os.Executable() }

// wear does nothing: on macOS a tree is known by session and descent alone.
func wear(Mark) {}

// MarkOf returns 0, since macOS has nowhere to keep a mark.
func MarkOf(int) Mark { return 0 }

// processTable lists the processes that are not yet dead.
func processTable() []processInfo {
	const zombie = 5
	processes, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	var table []processInfo
	for _, process := range processes {
		if pid := int(process.Proc.P_pid); pid > 0 && process.Proc.P_stat != zombie {
			session, _ := unix.Getsid(pid)
			table = append(table, processInfo{pid: pid, parent: int(process.Eproc.Ppid), session: session})
		}
	}
	return table
}

func processName(pid int) string {
	process, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return ""
	}
	return unix.ByteSliceToString(process.Proc.P_comm[:])
}

func processIsIn(_ int, dir string) bool {
	_, err := os.Stat(dir)
	return err == nil
}

// processDir is proc_pidinfo(PROC_PIDVNODEPATHINFO), which x/sys does not wrap.
func processDir(pid int) string {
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
