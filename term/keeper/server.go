package keeper

import (
	"cmp"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"syscall"
	"time"

	"ragtime/term/pty"
	"ragtime/term/rescue"
)

const (
	// maxFailures is how many servers in a row may fail before the keeper stops trying.
	maxFailures = 5
	// settled is how long a server must have run for a crash of its own making not to count as a failure to start.
	settled = time.Second
	// leavePatience is how long a server that was told to go may take. Silence alone never ends one.
	leavePatience = 15 * time.Second
)

// server is the keeper's view of one server.
type server struct {
	pid     int
	conn    *net.UnixConn
	started time.Time
	ready   bool
	// deadline is set once it has been told to go.
	deadline *time.Timer

	// It is over when it has hung up, so that all it asked for is done, and has been reaped if it is a child.
	hungUp, unreaped bool
	status           *syscall.WaitStatus
	complaint        string // what it printed before it was ready
}

// restart puts the installed program in the place of the server, if there is one.
func (k *keeper) restart() {
	if k.stopping {
		return
	}
	k.asked, k.failure, k.failures = true, "", 0
	if k.server != nil {
		k.dismiss(Restart)
	} else {
		k.startServer(k.Installed)
	}
}

func (k *keeper) dismiss(signal syscall.Signal) {
	s := k.server
	kill := func(signal syscall.Signal) {
		if k.server == s && s.status == nil {
			_ = syscall.Kill(s.pid, signal) // it may have just ended
		}
	}
	if kill(signal); s.deadline == nil {
		s.deadline = rescue.After(leavePatience, "ending a server", func() { k.events <- func() { kill(syscall.SIGKILL) } })
	}
}

// join takes up the server whose last keeper has died.
func (k *keeper) join(pid int) error {
	conn, err := connOf(linkFD)
	if err == nil {
		k.due(true)
		k.follow(&server{pid: pid, conn: conn}, io.NopCloser(strings.NewReader("")))
	}
	return err
}

func (k *keeper) startServer(program string) {
	k.retry = nil
	k.due(true)
	if err := k.launch(program); err != nil {
		k.failed(fmt.Sprintf("cannot run %s: %v", program, err))
	}
}

func (k *keeper) launch(program string) error {
	if target, err := os.Readlink(program); err == nil {
		program = target // so that ps shows the name that the user knows
	}
	conn, theirs, err := pair()
	if err != nil {
		return err
	}
	defer theirs.Close()
	complaints, stderr, err := os.Pipe()
	if err != nil {
		conn.Close()
		return err
	}
	defer stderr.Close()
	pid, err := syscall.ForkExec(program, append([]string{program}, k.Args...), &syscall.ProcAttr{
		Env: os.Environ(), Files: []uintptr{0, 1, stderr.Fd(), theirs.Fd()}, Sys: &syscall.SysProcAttr{Setsid: true},
	})
	if err != nil {
		conn.Close()
		complaints.Close()
		return err
	}
	k.follow(&server{pid: pid, conn: conn, started: time.Now(), unreaped: true}, complaints)
	return nil
}

func (k *keeper) follow(s *server, complaints io.ReadCloser) {
	k.server = s
	rescue.Go("the link to the server", func() {
		for m, err := receive(s.conn); err == nil; m, err = receive(s.conn) {
			k.events <- func() { k.tell(k.answer(m)) }
		}
		complaint, _ := io.ReadAll(io.LimitReader(complaints, 4<<10))
		complaints.Close()
		k.events <- func() {
			s.conn.Close()
			s.hungUp, s.complaint = true, strings.TrimSpace(strings.TrimPrefix(string(complaint), "rt: "))
			k.checkServer()
		}
	})
}

func (k *keeper) tell(m message) {
	if k.server != nil {
		_ = send(k.server.conn, m) // it has died, and the next one will ask
	}
}

func (k *keeper) ready() {
	k.server.ready, k.served, k.crash = true, true, ""
	if k.server.deadline != nil { // it has been told to go, and the report is about the next
		return
	}
	if k.failure != "" {
		k.failure += "\nThe earlier server is back, and no pane has ended."
	}
	k.report()
}

func (k *keeper) report() {
	if k.asked {
		k.asked = false
		k.Report(k.failure)
	}
}

// checkServer starts the next server once the last is over.
func (k *keeper) checkServer() {
	s := k.server
	if !s.hungUp || s.unreaped {
		return
	}
	k.server = nil
	dismissed := s.deadline != nil
	if dismissed {
		s.deadline.Stop()
	}
	exit := pty.ExitOf(s.status)
	if s.ready && !dismissed {
		k.crash = exit.String()
	}
	switch {
	case k.stopping:
	case dismissed:
		k.startServer(k.Installed)
	case s.ready && (time.Since(s.started) > settled || exit.Signal == "SIGKILL"):
		k.failures = 0
		k.startServer(k.Running)
	default:
		k.failed(cmp.Or(s.complaint, "the server "+exit.String()+" as it started"))
	}
}

// failed goes back to the program that last served, if one has, and in the end gives up. The panes stay.
func (k *keeper) failed(why string) {
	k.failure = cmp.Or(k.failure, why)
	if k.failures++; k.served && k.failures < maxFailures {
		k.retry = time.After(time.Duration(k.failures*k.failures-1) * 50 * time.Millisecond)
		return
	}
	if k.due(false); len(k.entries) > 0 {
		k.failure += "\nNo pane has ended. Mend that and run `rt restart`, or end them with `rt stop`."
	}
	k.report()
}
