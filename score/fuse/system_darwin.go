package fuse

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

const renameNoReplace = unix.RENAME_EXCL

// Without novncache, macFUSE keeps names for longer than it is told to. Without excl_create, it says O_EXCL for every new file.
func platformOptions() []string { return []string{"novncache", "excl_create", "volname=Ragtime"} }

// isMountPoint answers from the kernel's table, so it works on a dead mount and
// sends no request to a live one.
func isMountPoint(dir string) bool {
	parent, err := filepath.EvalSymlinks(filepath.Dir(dir))
	if err != nil {
		return false
	}
	n, _ := unix.Getfsstat(nil, unix.MNT_NOWAIT)
	mounts := make([]unix.Statfs_t, n+1)
	n, _ = unix.Getfsstat(mounts, unix.MNT_NOWAIT)
	return slices.ContainsFunc(mounts[:max(n, 0)], func(m unix.Statfs_t) bool {
		return unix.ByteSliceToString(m.Mntonname[:]) == filepath.Join(parent, filepath.Base(dir))
	})
}

func detach(dir string) error { return unix.Unmount(dir, unix.MNT_FORCE) }

func explainMountFailure(err error) error {
	const meanwhile = "; rt fs works without it"
	if _, missing := os.Stat("/Library/Filesystems/macfuse.fs"); missing != nil {
		return errors.New("no FUSE: brew install --cask macfuse, then rt mount" + meanwhile)
	}
	return fmt.Errorf("cannot mount: %w; allow macFUSE in System Settings"+meanwhile, err)
}

// On macOS a request names its process, not its thread.
func processOf(pid uint32) int               { return int(pid) }
func inProcess(process int, pid uint32) bool { return process == int(pid) }

// stillWrites cannot tell without cgo, so every close by the opener is final.
func stillWrites(int, string) bool { return false }
