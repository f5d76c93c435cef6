// Package launcher is the first of the two steps in which a command starts: a copy of this program changes
// directory and becomes the command. Go starts children with vfork and stalls until they exec, so a chdir
// or a PATH search that touched a FUSE mount could stall the parent, or deadlock it if it serves that mount.
//
// Packages are initialized in the order of their paths, each as soon as its imports are. This one imports nothing
// that needs unicode, as strings and fmt do, so it has done its work before any library has spent time on its own.
package launcher

import (
	"errors"
	"os"
	"strconv"
	"syscall"
)

// Name is the first argument of a launcher. A mark, a directory and the command follow it.
const Name = "ragtime-launcher"

// reportFD is closed by a successful exec, and otherwise carries the reason.
const reportFD = 3

func init() { //nolint:gochecknoinits // one string comparison, and test binaries can start panes too
	if len(os.Args) > 3 && os.Args[0] == Name {
		_, _ = os.NewFile(reportFD, "report").WriteString(become(os.Args[1], os.Args[2], os.Args[3:]))
		os.Exit(127)
	}
}

// become replaces the launcher with the command, or says why it cannot.
func become(mark, dir string, argv []string) (failure string) {
	if CloseOnExecAll() != nil {
		syscall.CloseOnExec(reportFD) // the parent waits for that
	}
	if value, err := strconv.ParseUint(mark, 10, 64); err == nil {
		SetMark(value)
	}
	if err := syscall.Chdir(dir); err != nil {
		return "cannot start in " + strconv.Quote(dir) + ": " + err.Error()
	}
	// Getwd returns PWD if that names this directory, as a path through a symbolic link may.
	if here, _ := os.Getwd(); os.Getenv("PWD") != "" && os.Getenv("PWD") != here {
		_ = os.Setenv("PWD", dir)
	}
	path, err := lookPath(argv[0])
	if err == nil {
		err = syscall.Exec(path, argv, os.Environ())
	}
	if errors.Is(err, syscall.ENOEXEC) { // a script with no #! line
		err = syscall.Exec("/bin/sh", append([]string{"sh", path}, argv[1:]...), os.Environ())
	}
	failure = "cannot run " + strconv.Quote(argv[0]) + ": " + err.Error()
	if len(argv) == 1 && len(split(argv[0], ' ')) > 1 { // tmux would have given it to a shell
		failure += "; for a shell command, put `sh -c` before it"
	}
	return failure
}

// CloseOnExecAll keeps every descriptor above standard error from the programs
// that this process starts, including those that it was left by its own parent.
func CloseOnExecAll() error {
	dir, err := os.Open("/dev/fd")
	if err != nil {
		return err
	}
	defer dir.Close()
	names, err := dir.Readdirnames(0) // on macOS, ReadDir stops at the first descriptor that it cannot stat
	for _, name := range names {
		if fd, _ := strconv.Atoi(name); fd > syscall.Stderr {
			syscall.CloseOnExec(fd)
		}
	}
	return err
}
