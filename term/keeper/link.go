package keeper

import (
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"ragtime/term/proc"
	"ragtime/term/pty"
	"ragtime/term/rescue"
)

var errGone = errors.New("the keeper has gone")

// Link is the server's side. It has a copy of all that the keeper holds, so if that dies it starts
// another and hands everything over. Only the exit statuses of the panes of that time are lost.
type Link struct {
	// Crash says how the last server ended, if nobody had asked it to.
	Crash string

	command  func() *exec.Cmd
	stopping atomic.Bool

	asking  sync.Mutex // held from a request to its answer, and guards the next three
	conn    *net.UnixConn
	answers chan message // closed when the keeper has gone
	ready   bool

	mu    sync.Mutex
	kept  map[string]*Kept
	notes map[string][]byte // changed only while asking is held too
}

// Kept is a process, and what the keeper holds for it.
type Kept struct {
	Note []byte
	PID  int

	link  *Link
	key   string
	fds   []int
	exit  chan pty.Exit // gets the first word of its end
	child bool          // the present keeper will tell of that end
}

// Open learns what the keeper holds. If no keeper has started this process, it starts one.
// The command is that of a keeper with this process as its Options.Server.
func Open(inherited bool, command func() *exec.Cmd) (*Link, error) {
	l := &Link{command: command, kept: map[string]*Kept{}, notes: map[string][]byte{}}
	l.asking.Lock()
	defer l.asking.Unlock()
	if !inherited {
		return l, l.replace()
	}
	conn, err := connOf(linkFD)
	if err != nil {
		return nil, err
	}
	l.follow(conn)
	m, err := l.ask(message{Op: opHello})
	maps.Copy(l.notes, m.Notes)
	for l.Crash = m.Text; err == nil; {
		if m, err = l.ask(message{Op: opNext, Key: m.Key}); m.Key == "" {
			break
		}
	}
	return l, err
}

func (l *Link) follow(conn *net.UnixConn) {
	answers := make(chan message, 1)
	l.conn, l.answers = conn, answers
	rescue.Go("the link to the keeper", func() {
		answered := false
		for m, err := receive(conn); err == nil; m, err = receive(conn) {
			if l.hear(m); m.Op != opExited {
				answered = true
				answers <- m
			}
		}
		conn.Close()
		close(answers)
		if !answered { // it could not start, and the next may do no better
			time.Sleep(time.Second)
		}
		l.mend(conn)
	})
}

// hear notes an entry here, and not in Open, so that it is known before the word of its exit is read.
func (l *Link) hear(m message) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if m.Op == opNext && m.Key != "" {
		k := l.add(m.Key, m.Note, m.fds)
		if k.PID, k.child = m.PID, m.Child; !k.child && m.Status == nil {
			k.watch()
		}
	}
	if k := l.kept[m.Key]; k != nil && m.Status != nil {
		k.ended(pty.ExitOf(m.Status))
	}
}

func (l *Link) add(key string, note []byte, fds []int) *Kept {
	l.kept[key] = &Kept{Note: note, link: l, key: key, fds: fds, exit: make(chan pty.Exit, 1)}
	return l.kept[key]
}

func (l *Link) ask(m message) (message, error) {
	if err := send(l.conn, m); err != nil {
		return message{}, fmt.Errorf("%w: %w", errGone, err)
	}
	answer, open := <-l.answers
	if !open {
		return answer, errGone
	} else if answer.Error != "" {
		return answer, errors.New(answer.Error)
	}
	return answer, nil
}

// mend replaces the keeper that was at the other end of conn.
func (l *Link) mend(conn *net.UnixConn) {
	l.asking.Lock()
	defer l.asking.Unlock()
	if l.conn != conn {
		return
	}
	for _, k := range l.All() {
		if k.child {
			k.child = false
			k.watch()
		}
	}
	if l.stopping.Load() {
		return
	}
	slog.Warn("the keeper has died; starting another")
	if err := l.replace(); err != nil {
		slog.Error("no keeper runs, so no pane can start, and a crash would end them all", "error", err)
	}
}

func (l *Link) replace() error {
	conn, theirs, err := pair()
	if err != nil {
		return err
	}
	l.follow(conn) // which tries again if this fails
	keeper := l.command()
	keeper.ExtraFiles, keeper.Dir, keeper.SysProcAttr = []*os.File{theirs}, "/", &syscall.SysProcAttr{Setsid: true}
	if err := errors.Join(keeper.Start(), theirs.Close()); err != nil {
		return fmt.Errorf("cannot start a keeper: %w", err)
	}
	rescue.Go("reaping a keeper", func() { _ = keeper.Wait() })
	requests := []message{{Op: opHello}, {Op: opNotes, Notes: l.notes}}
	for _, k := range l.All() {
		requests = append(requests, message{Op: opHold, Key: k.key, Note: k.Note, PID: k.PID, fds: k.fds})
	}
	if l.ready {
		requests = append(requests, message{Op: opReady})
	}
	for _, m := range requests {
		if _, err := l.ask(m); err != nil {
			return err
		}
	}
	return nil
}

// Ready says that the server serves.
func (l *Link) Ready() {
	l.asking.Lock()
	defer l.asking.Unlock()
	l.ready = true
	_, _ = l.ask(message{Op: opReady}) // or the next keeper is told
}

// Stop has the keeper end when the server does.
func (l *Link) Stop() {
	l.stopping.Store(true)
	l.asking.Lock()
	defer l.asking.Unlock()
	_, _ = l.ask(message{Op: opStop}) // or it has ended already
}

// Stopping reports whether Stop has been called.
func (l *Link) Stopping() bool { return l.stopping.Load() }

// Remember has the keeper hold, for later servers, what must not reach the disk.
func (l *Link) Remember(name string, note []byte) {
	l.asking.Lock()
	defer l.asking.Unlock()
	l.mu.Lock()
	l.notes[name] = note
	l.mu.Unlock()
	_, _ = l.ask(message{Op: opNotes, Notes: map[string][]byte{name: note}}) // or the next keeper is given it
}

// Recall returns what Remember was last given, by any server since the keeper started, or nil.
func (l *Link) Recall(name string) []byte {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.notes[name]
}

// All lists what is kept, in no order.
func (l *Link) All() (all []*Kept) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, k := range l.kept {
		all = append(all, k)
	}
	return all
}

// Start has the keeper start a process, and hold copies of its terminal's master and of more files, in that order.
func (l *Link) Start(key string, note []byte, child pty.Child, more ...*os.File) (*Kept, error) {
	fds, err := duplicate(append([]*os.File{child.Output, child.Report, child.Master}, more...))
	if err != nil {
		return nil, err
	}
	defer closeAll(fds[:2])
	l.asking.Lock()
	defer l.asking.Unlock()
	l.mu.Lock()
	k := l.add(key, note, fds[2:])
	l.mu.Unlock()
	answer, err := l.ask(message{
		Op: opStart, Key: key, Note: note, fds: fds,
		Program: []byte(child.Program), Argv: convert[[]byte](child.Argv), Env: convert[[]byte](child.Env),
	})
	if err != nil {
		k.forget()
		return nil, err
	}
	k.PID, k.child = answer.PID, true
	return k, nil
}

func duplicate(files []*os.File) (fds []int, err error) {
	for _, file := range files {
		fd, err := pty.Duplicate(file)
		if err != nil {
			closeAll(fds)
			return nil, err
		}
		fds = append(fds, fd)
	}
	return fds, nil
}

// File returns a copy of one of the files that Start was given.
func (k *Kept) File(i int) (*os.File, error) {
	if i >= len(k.fds) {
		return nil, syscall.EMFILE // the kernel drops those that there is no room for
	}
	fd, err := unix.FcntlInt(uintptr(k.fds[i]), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), "kept"), nil
}

// Wait returns, to one caller, when the process has ended.
func (k *Kept) Wait() pty.Exit { return <-k.exit }

func (k *Kept) ended(exit pty.Exit) {
	select {
	case k.exit <- exit:
	default:
	}
}

// watch is for a process whose parent has died.
func (k *Kept) watch() {
	gone := func() { k.ended(pty.ExitOf(nil)) }
	if _, err := proc.OnExit(k.PID, gone); errors.Is(err, syscall.ESRCH) {
		gone()
	} else if err != nil {
		slog.Warn("a pane's exit will go unnoticed", "pid", k.PID, "error", err)
	}
}

// Drop lets go of the process, of which no later server will then hear.
func (k *Kept) Drop() {
	k.link.asking.Lock()
	defer k.link.asking.Unlock()
	k.forget()
	_, _ = k.link.ask(message{Op: opDrop, Key: k.key}) // the next keeper is never given it
}

func (k *Kept) forget() {
	k.link.mu.Lock()
	defer k.link.mu.Unlock()
	delete(k.link.kept, k.key)
	closeAll(k.fds)
	k.fds = nil
}
