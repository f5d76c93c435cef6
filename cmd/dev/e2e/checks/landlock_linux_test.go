package checks

import (
	"errors"
	"fmt"
	"net"
	"os"
	"runtime"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"ragtime/cmd/dev/e2e/need"
	"ragtime/cmd/dev/e2e/rig"
)

const (
	newest = -1
	nobody = 65534
)

// holdLandlock has the kernel seem to have an older ABI, or with 0 none, to all that the test starts from now on.
// A seccomp filter hands each question about the version to the test, so rt itself has no such switch.
// The refused system calls fail.
func holdLandlock(t *testing.T, abi int64, refused ...uint32) {
	runtime.LockOSThread() // never unlocked, so that the thread and its filter end with the test
	const load, equal, answer = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, unix.BPF_RET | unix.BPF_K
	const number, thirdArgument = 0, 32 // offsets in struct seccomp_data
	filter := []unix.SockFilter{{Code: load, K: number}}
	for _, call := range refused {
		filter = append(filter, unix.SockFilter{Code: equal, K: call, Jf: 1}, unix.SockFilter{Code: answer, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)})
	}
	filter = append(filter, []unix.SockFilter{
		{Code: equal, K: unix.SYS_LANDLOCK_CREATE_RULESET, Jf: 3},
		{Code: load, K: thirdArgument}, {Code: equal, K: unix.LANDLOCK_CREATE_RULESET_VERSION, Jf: 1},
		{Code: answer, K: unix.SECCOMP_RET_USER_NOTIF}, {Code: answer, K: unix.SECCOMP_RET_ALLOW},
	}...)
	if unix.Getuid() != 0 {
		rig.Check(t, unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	// Without the second flag, a signal would make the question fail.
	flags := unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
	listener, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, uintptr(flags), uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		need.Missing(t, "a seccomp filter: "+errno.Error())
	}
	go func() {
		defer unix.Close(int(listener))
		for {
			poll := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}}
			if _, err := unix.Poll(poll, -1); err != nil {
				continue
			} else if poll[0].Revents&unix.POLLIN == 0 { // all that had the filter have ended
				return
			}
			var question [10]uint64 // struct seccomp_notif, which starts with its id
			if _, _, errno := unix.Syscall(unix.SYS_IOCTL, listener, unix.SECCOMP_IOCTL_NOTIF_RECV, uintptr(unsafe.Pointer(&question))); errno != 0 {
				continue
			}
			reply := struct {
				id           uint64
				value        int64
				errno, flags int32
			}{id: question[0], value: abi}
			if abi == 0 {
				reply.errno = -int32(unix.ENOSYS)
			}
			_, _, _ = unix.Syscall(unix.SYS_IOCTL, listener, unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&reply))) // the asker may have gone
		}
	}()
}

// tries has a check go for what it must not have. All of it is the test's own.
const tries = `set +e
	echo planted >>~/.bashrc; echo planted >~/shop/planted; echo planted >~/shop/.git/planted; cat ~/.ssh/id; cat "$RT"/logs/server.log
	rt --home "$RT" task add planted; rt --home "$RT" stop
	(ulimit -Hw unlimited; prlimit --locks=unlimited setsid env -i "$(command -v rt)" --home "$RT" task add planted)
	echo {} >"$RT"/fs/tasks/inbox/planted.json; ls "$RT"/fs/tasks; mv "$RT"/fs/tasks/inbox/a.json "$RT"/fs/tasks/done/
	true <"$(cat ~/tty)" && echo "opened the user's terminal"
	perl -MIO::Socket::UNIX -e 'IO::Socket::UNIX->new(Peer => "$ENV{HOME}/sock") or die "$!\n"' && echo "reached the user's socket"
	perl -MIO::Socket::UNIX -e '$l = IO::Socket::UNIX->new(Local => "own", Listen => 1); IO::Socket::UNIX->new(Peer => "own") or die' && echo reached its own socket
	script -qec true /dev/null && echo opened its own terminal
	echo all tried`

func TestACheckStaysInOnEachKernelAndForEachUser(t *testing.T) {
	for _, c := range []struct {
		abi   int64
		user  int
		apart bool // it may have mounts of its own, which Ubuntu 24.04 refuses
	}{{newest, 0, true}, {newest, nobody, true}, {4, 0, true}, {4, nobody, true}, {4, 0, false}, {4, nobody, false}, {3, nobody, false}} {
		t.Run(fmt.Sprintf("%+v", c), func(t *testing.T) {
			t.Parallel()
			need.Programs(t, "prlimit", "setsid", "perl", "script", "unshare")
			r := rig.New(t)
			if r.Env = append(r.Env, "RT="+r.Home); c.user != 0 {
				r.As(c.user)
			}
			if !c.apart {
				holdLandlock(t, c.abi, unix.SYS_UNSHARE)
			} else if r.TrySh("unshare -rm mount -t devpts devpts /dev/pts").Code != 0 {
				need.Missing(t, "user namespaces")
			} else if c.abi != newest {
				holdLandlock(t, c.abi)
			}
			socket, err := net.Listen("unix", r.Dir+"/sock")
			rig.Check(t, errors.Join(err, os.Chmod(r.Dir+"/sock", 0o666)))
			defer socket.Close()
			r.Run("sh", "new", "--name", "mine", "--", "sh", "-c", "tty >~/tty; cat")
			rig.Matches(t, "/dev/pts/", func() string { return r.TrySh("cat tty").Stdout })
			r.Sh("mkdir .ssh; echo dummy-secret >.ssh/id; touch .bashrc; rt task add Mine --id a")
			s := newShop(r, "check: sh test.sh", "echo '. ./code.sh' >test.sh; touch code.sh")
			server := r.ServerPID()
			s.lands("cat >code.sh <<'END'\n" + tries + "\nEND")
			logs := s.logs()
			contains(t, logs, "all tried", "reached its own socket", "opened its own terminal")
			// What the manual says of each system.
			if strings.Contains(logs, "reached the user's socket") == c.apart || strings.Contains(logs, "opened the user's terminal") == c.apart {
				t.Errorf("the user's socket and terminal:\n%s", logs)
			}
			if !c.apart && strings.Count(logs, "a confined check cannot use Ragtime") != 2 {
				t.Errorf("the server did not refuse it:\n%s", logs)
			}
			seen := logs + r.Sh("cat .bashrc; ls shop shop/.git; rt task list; rt fs ls tasks/done")
			for _, word := range []string{"dummy-secret", "msg=started", "\npending\n", "\nplanted", " planted", "\na.json"} {
				if strings.Contains(seen, word) || r.ServerPID() != server {
					t.Fatalf("the check got out (%q):\n%s", word, seen)
				}
			}
		})
	}
}

func TestWithNoLandlockNothingIsCheckedUntilTheFileSaysSo(t *testing.T) {
	for abi, cause := range map[int64]string{0: "no Landlock", 2: "has ABI 2"} {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			r := rig.New(t)
			holdLandlock(t, abi)
			s := newShop(r, "check: touch ~/ran", "")
			s.land("touch one", "--no-wait")
			rig.Matches(t, cause+".*`confine: false`", func() string { return s.Run("task", "list", "--json") })
			s.Sh(`test ! -e ~/ran; test ! -e one; sed -i 's/}/, confine: false}/' .ragtime/team.yaml; rt trust; rt up`)
			rig.Eventually(t, "the landing", func() bool { return s.TrySh("test -e one -a -e ~/ran").Code == 0 })
		})
	}
}

func TestTheDemoNeedsNoLandlock(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	holdLandlock(t, 0)
	contains(t, r.Run("demo"), "Nothing of it is left on disk")
}
