package fuse

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"ragtime/term/proc"
	"ragtime/term/rescue"
)

const renameNoReplace = unix.RENAME_NOREPLACE

func platformOptions() []string { return nil }

// isMountPoint answers from the kernel's cache, so it works on a dead mount and
// sends no request to a live one.
func isMountPoint(dir string) bool {
	var inner, outer unix.Statx_t
	const flags = unix.AT_STATX_DONT_SYNC
	return unix.Statx(unix.AT_FDCWD, dir, flags|unix.AT_SYMLINK_NOFOLLOW, 0, &inner) == nil &&
		unix.Statx(unix.AT_FDCWD, filepath.Dir(dir), flags, 0, &outer) == nil &&
		(inner.Dev_major != outer.Dev_major || inner.Dev_minor != outer.Dev_minor)
}

// fusermount finds the helper where go-fuse does.
func fusermount() (path string, err error) {
	for _, name := range []string{"fusermount3", "/bin/fusermount3", "fusermount", "/bin/fusermount"} {
		if path, err = exec.LookPath(name); err == nil {
			break
		}
	}
	return path, err
}

func detach(dir string) error {
	if unix.Unmount(dir, unix.MNT_DETACH|unix.UMOUNT_NOFOLLOW) == nil {
		return nil
	}
	helper, err := fusermount()
	if err != nil {
		return err
	}
	if out, err := exec.Command(helper, "-uz", dir).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, bytes.TrimSpace(out))
	}
	return nil
}

func explainMountFailure(err error) error {
	const meanwhile = "; rt fs works without it"
	device := unix.Access("/dev/fuse", unix.R_OK|unix.W_OK)
	if errors.Is(device, fs.ErrNotExist) {
		return errors.New("no FUSE: install fuse3 and modprobe fuse (Docker: --device /dev/fuse)" + meanwhile)
	}
	if _, missing := fusermount(); missing != nil {
		return errors.New("no FUSE: install fuse3, then rt mount" + meanwhile)
	}
	if device != nil {
		return errors.New("no FUSE: you may not open /dev/fuse (chmod 666 it, as fuse3 does)" + meanwhile)
	}
	return fmt.Errorf("cannot mount: %w; check that fuse3 is installed and allowed here"+meanwhile, err)
}

// processOf returns the process that a thread is in.
func processOf(thread uint32) int {
	if inProcess(int(thread), thread) {
		return int(thread)
	}
	return proc.OfThread(int(thread))
}

// inProcess sends no signal: 0 only asks. A process in a pid namespace that the
// server cannot see has the id 0, and all of those count as one.
func inProcess(process int, thread uint32) bool {
	return process == int(thread) && thread == 0 || unix.Tgkill(process, int(thread), 0) == nil
}

// stillWrites reports whether a process that is closing one descriptor for a
// path in the mount has another open for writing. It sends no request to the mount.
func stillWrites(process int, path string) bool {
	found := make(chan bool, 1)
	rescue.Go("looking for open files", func() { found <- proc.Writes(process, path) })
	select {
	case writes := <-found:
		return writes
	case <-time.After(2 * time.Second): // a close by exec can hold the lock that those links need
		return false
	}
}
