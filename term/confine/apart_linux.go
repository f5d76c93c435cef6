package confine

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

// Landlock allows a folder whole, so it cannot tell a program's own terminals from the user's. Before ABI 9 it does not
// guard sockets either. Where the system lets it, a program is therefore set apart in a mount namespace that has neither.

// apartTrial ends with 0 only if the first terminal that it opens is the first that there is.
const apartTrial = `! test -e /dev/pts/0 && exec 3<>/dev/ptmx && test -c /dev/pts/0`

// cover is a file that is always there and that not even root may write, so that connect fails as it does under Landlock.
const cover = "/proc/sys/kernel/ostype"

// inUserNamespace runs a step as the same user, but with the right to mount, and exits as that does. It cannot be done
// in place, since a process with threads cannot enter one. It returns only on failure.
func inUserNamespace(argv []string) error {
	cmd := &exec.Cmd{Path: argv[0], Args: argv, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, SysProcAttr: &syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWUSER,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: os.Geteuid(), HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: os.Getegid(), HostID: os.Getegid(), Size: 1}},
		AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN},
	}}
	if err := cmd.Run(); cmd.ProcessState == nil {
		return err
	}
	if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		os.Exit(128 + int(status.Signal()))
	}
	os.Exit(cmd.ProcessState.ExitCode())
	return nil
}

// setApart gives this thread, and the program that it becomes, mounts of its own. Landlock then keeps them from being changed.
func (p Policy) setApart() error {
	if err := unix.Unshare(unix.CLONE_NEWNS); err != nil {
		return fmt.Errorf("unshare: %w", err)
	}
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, ""); err != nil { // else others would see the next ones too
		return fmt.Errorf("mount /: %w", err)
	}
	if err := unix.Mount("devpts", "/dev/pts", "devpts", unix.MS_NOSUID|unix.MS_NOEXEC, "newinstance,ptmxmode=0666,mode=0620"); err != nil {
		return fmt.Errorf("mount /dev/pts: %w", err)
	}
	if abi() >= socketABI {
		return nil
	}
	return p.coverSockets()
}

// coverSockets puts a file over each socket that is bound now, unless the policy has it.
func (p Policy) coverSockets() error {
	table, err := os.ReadFile("/proc/net/unix")
	if err != nil {
		return err
	}
	seen := map[string]bool{} // each connection has its listener's path
	for _, row := range regexp.MustCompile(`(?m)^\S+:(?: +\S+){6} (/.*)$`).FindAllSubmatch(table, -1) {
		if seen[string(row[1])] {
			continue
		}
		seen[string(row[1])] = true
		path, _ := filepath.EvalSymlinks(string(row[1])) // what cannot be reached needs no cover
		if info, err := os.Lstat(path); err != nil || info.Mode()&fs.ModeSocket == 0 || slices.ContainsFunc(p.Sockets, func(dir string) bool { return Within(path, dir) }) {
			continue
		}
		if err := unix.Mount(cover, path, "", unix.MS_BIND, ""); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("covering %s: %w", path, err)
		}
	}
	return nil
}
