package confine

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

const self = "/proc/self/exe"

// The arguments with which this program confines itself and becomes another.
const (
	confineStep = "ragtime-confine"
	apartStep   = "ragtime-confine-apart" // in a mount namespace of its own
	userStep    = "ragtime-confine-user"  // as apartStep, for one who may not mount
)

// apart says that programs can be set apart here. Prove finds that out.
var apart atomic.Bool

// The versions of Landlock's ABI that first guard truncation, signals with abstract sockets, and sockets with a path.
const (
	truncateABI = 3
	scopeABI    = 6
	socketABI   = 9
)

const (
	fileWrites   = ll.AccessFSWriteFile | ll.AccessFSTruncate
	folderWrites = fileWrites | ll.AccessFSRemoveDir | ll.AccessFSRemoveFile | ll.AccessFSMakeDir | ll.AccessFSMakeReg |
		ll.AccessFSMakeSock | ll.AccessFSMakeFifo | ll.AccessFSMakeSym | ll.AccessFSRefer
	guarded = folderWrites | ll.AccessFSReadFile | ll.AccessFSMakeChar | ll.AccessFSMakeBlock | ll.AccessFSResolveUnix
)

// The step is here and not in main so that test binaries can take it too. Init keeps to one thread, as dropping capabilities needs.
func init() { //nolint:gochecknoinits // a few string comparisons
	if len(os.Args) > 3 && slices.Contains([]string{confineStep, apartStep, userStep}, os.Args[1]) {
		fmt.Fprintln(os.Stderr, "cannot confine the program:", become(os.Args[1], os.Args[2], os.Args[3:]))
		os.Exit(126)
	}
}

func (p Policy) command(argv []string) []string { return p.step(apart.Load(), argv) }

func (p Policy) step(setApart bool, argv []string) []string {
	step := confineStep
	if setApart && os.Geteuid() == 0 { // in a user namespace, root could not act as any other user
		step = apartStep
	} else if setApart {
		step = userStep
	}
	ownLimit()                   // before the program can change it
	policy, _ := json.Marshal(p) // lists of strings cannot fail
	return slices.Concat([]string{self, step, string(policy)}, argv)
}

// tryMore finds out whether the system allows what Landlock alone cannot do.
func tryMore(ctx context.Context) {
	argv := Policy{Writable: []string{"/dev"}}.step(true, []string{"/bin/sh", "-c", apartTrial})
	apart.Store(exec.CommandContext(ctx, argv[0], argv[1:]...).Run() == nil)
}

func abi() int {
	version, _ := ll.LandlockGetABIVersion() // any error means that there is none
	return max(version, 0)
}

func available() error {
	switch version := abi(); {
	case version == 0:
		return errors.New("this kernel has no Landlock, or has it turned off")
	case version < truncateABI:
		return fmt.Errorf("this kernel's Landlock has ABI %d, and it takes %d, which came with Linux 6.2", version, truncateABI)
	}
	return nil
}

// Gaps lists what a confined program can do on this system, and not on the newest.
func Gaps() (gaps []string) {
	if !apart.Load() {
		gaps = append(gaps, "read what you type on your terminals")
	}
	if abi() < socketABI && apart.Load() {
		gaps = append(gaps, "connect to some of other programs' Unix sockets")
	} else if abi() < socketABI {
		gaps = append(gaps, "connect to other programs' Unix sockets")
	}
	if abi() < scopeABI {
		gaps = append(gaps, "signal your processes")
	}
	return gaps
}

// become returns only on failure.
func become(step, policy string, argv []string) error {
	if step == userStep {
		return inUserNamespace(slices.Concat([]string{self, apartStep, policy}, argv))
	}
	var p Policy
	if err := errors.Join(available(), json.Unmarshal([]byte(policy), &p)); err != nil {
		return err
	}
	if step == apartStep {
		if err := p.setApart(); err != nil {
			return err
		}
	}
	config := landlock.Config{HandledAccessFS: guarded, Scoped: ll.ScopeSignal | ll.ScopeAbstractUnixSocket}
	if err := errors.Join(brand(), dropCapabilities(), config.BestEffort().Restrict(p.rules()...)); err != nil {
		return err
	}
	return syscall.Exec(argv[0], argv, os.Environ())
}

// rules turns the policy into what Landlock takes, which can only allow. So where a folder has more access than
// something in it, the access goes to the folder's other entries instead, as they are now.
func (p Policy) rules() (rules []landlock.Rule) {
	entries := p.entries()
	var allow func(path string, mode fs.FileMode, access Access)
	allow = func(path string, mode fs.FileMode, access Access) {
		switch {
		case deciding(entries, path).access < access || mode&fs.ModeSymlink != 0: // a link has the access of its target
		case mode.IsDir() && slices.ContainsFunc(entries, func(e entry) bool { return e.access < access && e.path != path && Within(e.path, path) }):
			children, _ := os.ReadDir(path) // what cannot be listed is not allowed
			for _, child := range children {
				allow(filepath.Join(path, child.Name()), child.Type(), access)
			}
		case access == Read:
			rules = append(rules, landlock.PathAccess(ll.AccessFSReadFile, path).IgnoreIfMissing())
		case mode.IsDir():
			rules = append(rules, landlock.PathAccess(folderWrites, path).IgnoreIfMissing())
		default:
			rules = append(rules, landlock.PathAccess(fileWrites, path).IgnoreIfMissing())
		}
	}
	for _, e := range entries {
		if info, err := os.Lstat(e.path); err == nil {
			for access := Read; access <= e.access; access++ {
				allow(e.path, info.Mode(), access)
			}
		}
	}
	for _, path := range p.Sockets {
		if _, err := os.Stat(path); err == nil {
			rules = append(rules, landlock.PathAccess(ll.AccessFSResolveUnix, path).IgnoreIfMissing())
		}
	}
	return rules
}

// brand lowers the hard limit on file locks by one. Linux does not enforce that limit, hands it down through
// every fork and exec, and lets no process raise it without a capability that dropCapabilities takes.
func brand() error {
	var limit unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_LOCKS, &limit); err != nil {
		return err
	} else if limit.Max == 0 {
		return errors.New("its hard limit on file locks is 0")
	}
	limit.Max--
	limit.Cur = min(limit.Cur, limit.Max)
	return unix.Setrlimit(unix.RLIMIT_LOCKS, &limit)
}

var ownLimit = sync.OnceValue(func() uint64 {
	var limit unix.Rlimit
	_ = unix.Getrlimit(unix.RLIMIT_LOCKS, &limit) // if this fails, so does brand
	return limit.Max
})

func isConfined(pid int) (bool, error) {
	var limit unix.Rlimit
	if pid <= 0 {
		return false, unix.ESRCH
	}
	if err := unix.Prlimit(pid, unix.RLIMIT_LOCKS, nil, &limit); err != nil || limit.Max >= ownLimit() {
		return false, err
	}
	// A login may have a lower limit for reasons of its own. This flag, which Landlock needs, cannot be taken off either.
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	return err != nil || !bytes.Contains(status, []byte("\nNoNewPrivs:\t0")), nil
}

// dropCapabilities leaves root only what it takes to use files and ports, and to become another user.
// With Landlock's no_new_privs, no later exec brings any back.
func dropCapabilities() error {
	const kept = 1<<unix.CAP_CHOWN | 1<<unix.CAP_DAC_OVERRIDE | 1<<unix.CAP_FOWNER | 1<<unix.CAP_FSETID |
		1<<unix.CAP_KILL | 1<<unix.CAP_SETGID | 1<<unix.CAP_SETUID | 1<<unix.CAP_NET_BIND_SERVICE
	header, sets := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, [2]unix.CapUserData{}
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return err
	}
	sets = [2]unix.CapUserData{{Effective: sets[0].Effective & kept, Permitted: sets[0].Permitted & kept}}
	return unix.Capset(&header, &sets[0])
}
