// Package confine runs a program, and all that it starts, with less of the filesystem than its user has:
// under Landlock on Linux, and under sandbox-exec on macOS. What to allow is for the caller to say.
package confine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// A Policy lets a program read everything and write nothing, with these exceptions. Each path stands for all
// that is below it, and the longest one that covers a file decides. Paths are absolute, and free of links.
type Policy struct {
	Writable []string // and readable
	ReadOnly []string
	Hidden   []string // neither read nor written. On Linux, the names in a folder still show
	Sockets  []string // where it may connect to Unix sockets that it did not make
}

// Access is what a program may do with a file.
type Access int

// The kinds of access. Of two entries for one path, the greater counts.
const (
	None Access = iota
	Read
	Write
)

type entry struct {
	path   string
	access Access
}

// entries lists the policy so that the last one that covers a file decides.
func (p Policy) entries() []entry {
	all := []entry{{"/", Read}}
	for access, paths := range [][]string{None: p.Hidden, Read: p.ReadOnly, Write: p.Writable} {
		for _, path := range paths {
			all = append(all, entry{path, Access(access)})
		}
	}
	slices.SortStableFunc(all, func(a, b entry) int { return len(a.path) - len(b.path) })
	return all
}

// Access says what the policy allows at a path, and which of its paths decides that.
func (p Policy) Access(path string) (access Access, by string) {
	e := deciding(p.entries(), path)
	return e.access, e.path
}

func deciding(entries []entry, path string) entry {
	for _, e := range slices.Backward(entries) {
		if Within(path, e.path) {
			return e
		}
	}
	return entry{}
}

// Within reports whether a path is dir or lies below it.
func Within(path, dir string) bool {
	rest, found := strings.CutPrefix(path, dir)
	return dir == "/" || found && (rest == "" || rest[0] == '/')
}

// running counts the calls of Run that have not returned.
var running atomic.Int32

// Run has start run a command line that confines itself and then becomes argv.
func (p Policy) Run(argv []string, start func(argv []string) error) error {
	running.Add(1)
	defer running.Add(-1)
	return start(p.command(argv))
}

// ErrCaller is the answer to a confined process that asks a server for something.
var ErrCaller = errors.New("a confined check cannot use Ragtime")

// Admit returns ErrCaller for a process that this one has confined, or that descends from such a one. Older kernels
// let it connect to any socket, so a server must ask. A process that has gone can no longer be told from others:
// it is admitted only if it left nobody to go on with its connection, and nothing confined is running.
func Admit(pid int, hungUp func() bool) error {
	confined, err := isConfined(pid)
	if confined || err != nil && (running.Load() > 0 || !hungUp()) {
		return ErrCaller
	}
	return nil
}

// Has reports whether a live process or thread is confined, and this one is not, or less so.
func Has(pid int) bool {
	confined, _ := isConfined(pid) // the kernel's own requests come from no process
	return confined
}

var (
	proving sync.Mutex
	proven  bool
)

// Prove returns why programs cannot be confined here, or nil if one has just been, or was earlier.
func Prove(ctx context.Context) error {
	proving.Lock()
	defer proving.Unlock()
	if proven {
		return nil
	}
	if err := available(); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "rt-proof-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if dir, err = filepath.EvalSymlinks(dir); err != nil {
		return err
	}
	if err := errors.Join(os.Mkdir(dir+"/own", 0o700), os.WriteFile(dir+"/hidden", nil, 0o600), os.WriteFile(dir+"/other", nil, 0o600)); err != nil {
		return err
	}
	const script = `
		true > own/file && true < other || exit
		if (true > other) 2> own/file; then echo "a confined program could write a file that it may not"; exit 1; fi
		if (true < hidden) 2> own/file; then echo "a confined program could read a file that it may not"; exit 1; fi`
	argv := Policy{Writable: []string{dir + "/own"}, Hidden: []string{dir + "/hidden"}}.command([]string{"/bin/sh", "-c", script})
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("a trial failed (%w): %s", err, strings.Join(strings.Fields(string(out)), " "))
	}
	if tryMore(ctx); ctx.Err() != nil { // a trial that was cut short shows nothing
		return ctx.Err()
	}
	proven = true
	return nil
}
