package keeper

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"syscall"
	"time"

	"ragtime/term/proc"
	"ragtime/term/pty"
)

// The signals that a keeper obeys. They are as frozen as its protocol.
const (
	// Restart has it start the installed program as the server. The one that runs gets the same signal, and leaves.
	Restart = syscall.SIGUSR1
	// Stop has it end the server, the panes and itself.
	Stop = syscall.SIGUSR2
)

// Options configure Run.
type Options struct {
	// Installed is the program for a server that is asked for, and Running that of the last one that served.
	Installed, Running string
	// Args follow the program's name.
	Args []string
	// Server is the server that has started this keeper, if one has.
	Server int
	// Owners mark what is to end with the keeper, beside its entries.
	Owners []pty.Owner
	// Claim makes this the only keeper of its home. Due says whether a server runs or is on its way.
	Claim func() (due func(bool), err error)
	// Report tells whoever asked for a server why it did not start, or with "" that it serves.
	Report func(failure string)
}

// entry is what is held for one pane.
type entry struct {
	message
	process proc.Process
}

// keeper belongs to the goroutine of Run.
type keeper struct {
	Options
	due     func(bool)
	entries map[string]*entry
	notes   map[string][]byte
	events  chan func()
	garbage int // about how many bytes have been allocated since they were last collected

	server   *server // nil between two
	served   bool    // some server has
	asked    bool    // someone waits for Report
	failure  string  // why the one that was asked for did not start
	crash    string  // how the last one that served ended, until the next has been told
	failures int     // in a row
	retry    <-chan time.Time
	stopping bool
}

// Run is the keeper. It returns when it has ended all that it held, or holds nothing and cannot start a server.
func Run(o Options) (err error) {
	debug.SetGCPercent(-1) // or the runtime would wake to collect every two minutes
	pty.CloseOnExecAll()
	pty.CatchIgnoredSignals()
	for _, owner := range o.Owners {
		owner.Unmark()
	}
	children, requests := make(chan os.Signal, 1), make(chan os.Signal, 8)
	signal.Notify(children, syscall.SIGCHLD)
	signal.Notify(requests, Restart, Stop)
	k := &keeper{Options: o, entries: map[string]*entry{}, notes: map[string][]byte{}, events: make(chan func())}
	if k.due, err = o.Claim(); err != nil {
		return err
	}
	if o.Server == 0 {
		k.restart()
	} else if err := k.join(o.Server); err != nil {
		return err
	}
	for k.server != nil || !k.stopping && (k.retry != nil || len(k.entries) > 0) {
		select {
		case event := <-k.events:
			event()
		case <-children:
			k.reap()
		case <-k.retry:
			k.startServer(k.Running)
		case request := <-requests:
			if request == Restart {
				k.restart()
			} else if k.stop(); k.server != nil {
				k.dismiss(syscall.SIGTERM)
			}
		}
		if k.garbage > 1<<20 {
			k.garbage = 0
			debug.FreeOSMemory()
		}
	}
	if !k.stopping {
		return nil
	}
	return k.endAll()
}

func (k *keeper) stop() {
	k.stopping = true
	k.due(false)
}

// answer carries out one request of the server's.
func (k *keeper) answer(m message) (answer message) {
	k.garbage += 8<<10 + 8*len(m.Note)
	switch m.Op {
	case opHello:
		answer.Text, answer.Notes = k.crash, k.notes
	case opNotes:
		k.garbage += weight(k.notes) // which may be replaced
		maps.Copy(k.notes, m.Notes)
	case opNext:
		answer = k.after(m.Key)
	case opStart:
		var err error
		if answer.PID, err = k.start(m); err != nil {
			answer.Error = err.Error()
		}
	case opHold:
		k.hold(m)
	case opDrop:
		k.drop(m.Key)
	case opReady:
		k.ready()
	case opStop:
		k.stop()
	default:
		closeAll(m.fds)
		answer.Error = fmt.Sprintf("this keeper is too old for %q", m.Op)
	}
	k.garbage += weight(m.Notes) + weight(answer.Notes)
	answer.Op = m.Op
	return answer
}

// weight is about how many bytes it takes to pass notes on.
func weight(notes map[string][]byte) (bytes int) {
	for _, note := range notes {
		bytes += 8 * len(note)
	}
	return bytes
}

func (k *keeper) after(key string) (next message) {
	for other, e := range k.entries {
		if other > key && (next.Key == "" || other < next.Key) {
			next = e.message
		}
	}
	k.garbage += 4 * len(next.Note)
	return next
}

func (k *keeper) start(m message) (pid int, err error) {
	if len(m.fds) < 2 {
		closeAll(m.fds)
		return 0, syscall.EMFILE // the kernel drops those that there is no room for
	}
	defer closeAll(m.fds[:2])
	tty := uintptr(m.fds[0])
	pid, err = syscall.ForkExec(string(m.Program), convert[string](m.Argv), &syscall.ProcAttr{
		Env: convert[string](m.Env), Files: []uintptr{tty, tty, tty, uintptr(m.fds[1])},
		Sys: &syscall.SysProcAttr{Setsid: true, Setctty: true},
	})
	if err != nil {
		closeAll(m.fds[2:])
		return 0, err
	}
	k.hold(message{Key: m.Key, Note: m.Note, PID: pid, Child: true, fds: m.fds[2:]})
	return pid, nil
}

func (k *keeper) hold(m message) {
	k.drop(m.Key)
	process, _ := proc.Find(m.PID) // one that has gone needs no ending
	k.entries[m.Key] = &entry{m, process}
}

func (k *keeper) drop(key string) {
	if e := k.entries[key]; e != nil {
		closeAll(e.fds)
		delete(k.entries, key)
	}
}

func (k *keeper) reap() {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, syscall.WNOHANG, nil)
		if errors.Is(err, syscall.EINTR) {
			continue
		} else if pid <= 0 {
			return
		}
		for _, e := range k.entries {
			if e.PID == pid && e.Child && e.Status == nil {
				e.Status = &status
				k.tell(message{Op: opExited, Key: e.Key, Status: &status})
			}
		}
		if s := k.server; s != nil && s.pid == pid {
			s.status, s.unreaped = &status, false
			k.checkServer()
		}
	}
}

// endAll ends what no server has: there was none, or it crashed as it stopped.
func (k *keeper) endAll() error {
	var trees []pty.Tree
	for _, owner := range k.Owners {
		trees = append(trees, pty.Tree{Mark: owner.Mark(0)})
	}
	for _, key := range slices.Collect(maps.Keys(k.entries)) {
		if e := k.entries[key]; e.process.Runs() {
			trees = append(trees, pty.Tree{Leader: e.PID})
		}
		k.drop(key) // on macOS a process cannot exit while its output waits to be read
	}
	defer k.reap()
	return pty.End(time.Second, trees...)
}
