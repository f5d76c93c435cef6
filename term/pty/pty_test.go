package pty

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"ragtime/term/watch"
)

// session is a running script and what it has printed.
type session struct {
	*Process
	t    *testing.T
	tree Tree
	exit chan Exit

	mu     sync.Mutex
	chunks bytes.Buffer
	grew   watch.Signal
}

func startScript(t *testing.T, script string) *session {
	t.Helper()
	dir := t.TempDir()
	return start(t, Command{Argv: []string{"sh", "-c", script}, Dir: dir, Env: os.Environ(), Mark: NewOwner(dir).Mark(1)})
}

func start(t *testing.T, command Command) *session {
	t.Helper()
	command.Cols, command.Rows = 80, 24
	process, err := Start(command)
	if err != nil {
		t.Fatal(err)
	}
	s := &session{Process: process, t: t, tree: Tree{command.Mark, process.PID()}, exit: make(chan Exit, 1), grew: watch.NewSignal()}
	room := make([]byte, ReadSize)
	go func() {
		s.exit <- s.Run(Output{Room: func() []byte { return room }, Chunk: s.into(&s.chunks), Batch: func() {}})
	}()
	t.Cleanup(func() { _ = End(0, s.tree) })
	return s
}

func (s *session) into(buffer *bytes.Buffer) func([]byte) {
	return func(output []byte) {
		s.mu.Lock()
		defer s.mu.Unlock()
		buffer.Write(output)
		s.grew.Raise()
	}
}

// await returns the submatches of the pattern, once the output has it.
func (s *session) await(pattern string) []string {
	s.t.Helper()
	for timeout := time.After(time.Minute); ; {
		s.mu.Lock()
		output := s.chunks.String()
		s.mu.Unlock()
		if match := regexp.MustCompile(pattern).FindStringSubmatch(output); match != nil {
			return match[1:]
		}
		select {
		case <-s.grew:
		case <-timeout:
			s.t.Fatalf("no %q in %q", pattern, output)
		}
	}
}

func (s *session) send(text string) {
	s.t.Helper()
	if err := s.Write([]byte(text)); err != nil {
		s.t.Fatal(err)
	}
}

func TestAllOutputArrivesBeforeTheExit(t *testing.T) {
	s := startScript(t, "seq 100000; exit 3")
	if exit := <-s.exit; exit != (Exit{Code: 3}) {
		t.Errorf("got %v", exit)
	}
	var want strings.Builder
	for i := range 100000 {
		fmt.Fprintf(&want, "%d\r\n", i+1)
	}
	if s.chunks.String() != want.String() {
		t.Errorf("got %d bytes, want %d", s.chunks.Len(), want.Len())
	}
}

func TestRunEndsThoughAChildKeepsPrinting(t *testing.T) {
	s := startScript(t, "trap '' HUP; yes & read line; kill -9 $$")
	s.await("y")
	s.send("\r")
	if exit := <-s.exit; exit != (Exit{Code: 137, Signal: "SIGKILL"}) {
		t.Errorf("got %v", exit)
	}
}

func TestOutputResumesAfterTheTerminalWasClosedAndReopened(t *testing.T) {
	s := startScript(t, "exec <&- >&- 2>&-; sleep 0.05; echo back >/dev/tty; sleep 100")
	s.await("back")
}

func TestTheCommandGetsExactlyItsDirectoryAndEnvironment(t *testing.T) {
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	if err := os.WriteFile(filepath.Join(dir, "no-shebang"), []byte("echo in $(pwd -P) with $1"), 0o700); err != nil {
		t.Fatal(err)
	}
	start(t, Command{Argv: []string{"./no-shebang", "x"}, Dir: dir}).await(regexp.QuoteMeta(dir) + " with x")
	s := start(t, Command{Argv: []string{"env"}, Dir: dir, Env: []string{"PATH=/usr/bin:/bin", "odd.name%%=1"}})
	if <-s.exit; s.chunks.String() != "PATH=/usr/bin:/bin\r\nodd.name%%=1\r\n" {
		t.Errorf("got %q", s.chunks.String())
	}
}

func TestTheFirstProgramOnThePathThatCanRunIsTheOne(t *testing.T) {
	dir := t.TempDir()
	for path, mode := range map[string]os.FileMode{"folder/x/x": 0o700, "text/x": 0o600, "x": 0o700, "later/x": 0o700} {
		file := filepath.Join(dir, path)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte("#!/bin/sh\necho ran "+path), mode)); err != nil {
			t.Fatal(err)
		}
	}
	start(t, Command{Argv: []string{"x"}, Dir: dir, Env: []string{"PATH=missing:folder:text::later"}}).await("ran x")
	start(t, Command{Argv: []string{"x"}, Dir: dir, Env: []string{"PATH=text:" + dir + "/later/"}}).await("ran later/x")
}

// One careless import in the launcher would add the start of every library to that of each pane.
func TestTheLauncherRunsBeforeTheLibrariesStart(t *testing.T) {
	s := start(t, Command{Argv: []string{"/bin/sh", "-c", ":"}, Dir: "/", Env: []string{"GODEBUG=inittrace=1"}})
	if <-s.exit; !strings.Contains(s.chunks.String(), "init os ") || strings.Contains(s.chunks.String(), "init unicode ") {
		t.Errorf("these were initialized:\n%s", &s.chunks)
	}
}

func TestTheCommandInheritsNoStrayDescriptor(t *testing.T) {
	stray, err := unix.FcntlInt(2, unix.F_DUPFD, 100)
	if err != nil {
		t.Fatal(err)
	}
	defer unix.Close(stray)
	startScript(t, fmt.Sprintf("test -e /dev/fd/%d || echo closed", stray)).await("closed")
}

func TestAFailedStartNamesTheCause(t *testing.T) {
	for want, command := range map[string]Command{
		`cannot run "no-such": executable file not found in $PATH`: {Argv: []string{"no-such"}, Dir: "/"},
		`cannot run "/dev/null": permission denied`:                {Argv: []string{"/dev/null"}, Dir: "/"},
		`cannot run "/usr": is a directory`:                        {Argv: []string{"/usr"}, Dir: "/"},
		`cannot start in "/no/such": no such file or directory`:    {Argv: []string{"sh"}, Dir: "/no/such"},
	} {
		if _, err := Start(command); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestCtrlCWorksThoughTheServerIgnoresIt(t *testing.T) {
	signal.Ignore(syscall.SIGINT)
	defer signal.Reset(syscall.SIGINT)
	s := start(t, Command{Argv: []string{"yes"}, Dir: "/", Env: os.Environ()})
	s.await("y")
	s.send("\x03")
	if exit := <-s.exit; exit.Signal != "SIGINT" {
		t.Errorf("got %v", exit)
	}
}

func TestInputWaitsWholeAndInOrderForASlowReader(t *testing.T) {
	gate := filepath.Join(t.TempDir(), "gate")
	if err := syscall.Mkfifo(gate, 0o600); err != nil {
		t.Fatal(err)
	}
	s := startScript(t, "stty raw -echo; echo ready; cat "+gate+"; head -c 700000")
	s.await("ready\n")
	want := "ready\n"
	for i := range 100 {
		piece := strings.Repeat(fmt.Sprintf("%07d", i), 1000)
		want += piece
		s.send(piece)
	}
	if err := s.Write(make([]byte, InputLimit)); !errors.Is(err, ErrInputFull) {
		t.Errorf("past the limit: got %v", err)
	}
	if err := os.WriteFile(gate, nil, 0); err != nil {
		t.Fatal(err)
	}
	if <-s.exit; s.chunks.String() != want {
		t.Errorf("got %d bytes, want %d", s.chunks.Len(), len(want))
	}
}

func TestResizeAndForeground(t *testing.T) {
	s := startScript(t, "set -m; stty size; read line; (cd /usr; stty size; exec cat)")
	s.await("24 80")
	s.Resize(100, 30)
	s.send("\r")
	s.await("30 100")
	s.send("echoed\r")
	s.await("echoed\r\nechoed")
	if job := s.Foreground(); job.Name != "cat" || job.Dir != "/usr" || job.PID == s.PID() {
		t.Errorf("got %+v", job)
	}
}
