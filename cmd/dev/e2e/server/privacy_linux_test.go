package server

import (
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"ragtime/cmd/dev/e2e/need"
	"ragtime/cmd/dev/e2e/rig"
)

const (
	nobody  = 65534
	someone = 65533
)

func TestEverythingStoredIsTheUsersAlone(t *testing.T) {
	r := rig.New(t)
	r.Env = append(r.Env, "API_KEY=inherited-secret")
	open := r.Sh(`umask 0; mkdir "$RAGTIME_HOME"
		rt sh new --name a -- sh -c 'umask; cat' >/dev/null
		rt sh wait a --text 0000 >/dev/null
		rt task add One >/dev/null
		find "$RAGTIME_HOME" ! -type l ! -path '*/bin/rt' -perm /go+r`) // bin/rt can be a link to the installed program
	if open != "" {
		t.Errorf("others can read:\n%s", open)
	}
	r.Run("stop")
	if leaked := r.TrySh(`grep -rl inherited-secret "$RAGTIME_HOME"`); leaked.Stdout != "" {
		t.Errorf("the environment is stored in:\n%s", leaked.Stdout)
	}
}

// withFUSEForAll gives the test, and what it starts, a mount namespace whose /dev/fuse has the mode
// that udev gives it. In a container it is often root's alone.
func withFUSEForAll(t *testing.T, scratch string) {
	runtime.LockOSThread() // never unlocked, so that the thread and its namespace end with the test
	var device unix.Stat_t
	node := filepath.Join(scratch, "fuse")
	rig.Check(t, unix.Stat("/dev/fuse", &device))
	rig.Check(t, unix.Unshare(unix.CLONE_NEWNS))
	rig.Check(t, unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""))
	rig.Check(t, unix.Mknod(node, unix.S_IFCHR, int(device.Rdev)))
	rig.Check(t, unix.Chmod(node, 0o666))
	rig.Check(t, unix.Mount(node, "/dev/fuse", "", unix.MS_BIND, ""))
}

func TestAnOrdinaryUserMountsAndNoOtherGetsIn(t *testing.T) {
	need.FUSE(t)
	owner, other := rig.New(t), rig.New(t)
	owner.As(nobody)
	other.As(someone)
	withFUSEForAll(t, owner.Dir)
	owner.Run("mount")
	owner.Sh(`echo '{"title": "Mine"}' > $FS/tasks/inbox/a.json; mv $FS/tasks/inbox/a.json $FS/tasks/done/; rt task list | grep Mine`)
	if got := owner.TrySh(`rt umount && echo lost > $FS/note`); !strings.Contains(got.Stderr, "Permission denied") {
		t.Errorf("a write while nothing is mounted: %+v", got)
	}
	owner.Run("mount")

	other.Fails(1, "permission denied", "status", "--home", owner.Home)
	// The socket and the mount hold by themselves, should the home be opened up.
	owner.Sh(`chmod 755 "$RAGTIME_HOME"; chmod 666 "$RAGTIME_HOME/ragtime.sock"`)
	other.Fails(1, "different users", "sh", "list", "--home", owner.Home)
	if got := other.TrySh("cat " + owner.FS("tasks", "done", "a.json")); !strings.Contains(got.Stderr, "Permission denied") {
		t.Errorf("another user reads the mount: %+v", got)
	}

	owner.PowerCut()
	owner.Sh(`rt start; grep Mine $FS/tasks/done/a.json`)
}
