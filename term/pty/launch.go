package pty

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"os/signal"
	"strconv"
	"syscall"

	"ragtime/term/pty/launcher"
)

// launcherPath is a copy of this program that an upgrade leaves alone. See UseLauncher.
var launcherPath string

// UseLauncher names the file to start commands through, in place of the one that this process was run from,
// which may be replaced or deleted. Call it before any command starts.
func UseLauncher(program string) { launcherPath = program }

// Child is a launcher that is ready to be started, as the leader of a new session.
type Child struct {
	Program   string
	Argv, Env []string
	// Input, Output and Report are its descriptors 0, 1 and 2, and 3.
	Input, Output, Report *os.File
	// Master is set if Input and Output are a terminal, which is to be its controlling one.
	Master *os.File
}

// A Parent starts a child. wait returns when that has ended.
type Parent func(Child) (pid int, wait func() Exit, err error)

// thisProcess is the Parent by default.
func thisProcess(c Child) (pid int, wait func() Exit, err error) {
	CatchIgnoredSignals()
	child, err := os.StartProcess(c.Program, c.Argv, &os.ProcAttr{
		Env:   append([]string{}, c.Env...), // nil would mean the server's own
		Files: []*os.File{c.Input, c.Output, c.Output, c.Report},
		Sys:   &syscall.SysProcAttr{Setsid: true, Setctty: c.Master != nil},
	})
	if err != nil {
		return 0, nil, err
	}
	return child.Pid, func() Exit {
		state, err := child.Wait()
		if err != nil {
			return ExitOf(nil)
		}
		return ExitOf(new(state.Sys().(syscall.WaitStatus)))
	}, nil
}

// launch is given the child's files, and fills in the rest.
func launch(command Command, child Child) (pid int, wait func() Exit, err error) {
	if child.Program = launcherPath; launcherPath == "" {
		if child.Program, err = os.Executable(); err != nil {
			return 0, nil, err
		}
	}
	var report *os.File
	if report, child.Report, err = os.Pipe(); err != nil {
		return 0, nil, err
	}
	defer report.Close()
	child.Argv = append([]string{launcher.Name, strconv.FormatUint(uint64(command.Mark), 10), command.Dir}, command.Argv...)
	child.Env = command.Env
	if command.Parent == nil {
		command.Parent = thisProcess
	}
	pid, wait, err = command.Parent(child)
	child.Report.Close()
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil, fmt.Errorf("cannot run %q, as %s is gone; `rt restart` puts it back", command.Argv[0], child.Program)
	} else if err != nil {
		return 0, nil, fmt.Errorf("cannot run %q: %w", command.Argv[0], cause(err))
	}
	if reason, _ := io.ReadAll(report); len(reason) > 0 {
		wait()
		return 0, nil, errors.New(string(reason))
	}
	return pid, wait, nil
}

// CatchIgnoredSignals has the programs that this process starts get those of a terminal. An ignored signal stays so
// across exec, and a caught one is reset. A server that was started by nohup or with & must not give its panes a dead Ctrl-C.
func CatchIgnoredSignals() {
	caught := []os.Signal{syscall.SIGTSTP, syscall.SIGTTIN, syscall.SIGTTOU} // Go does not say whether these are ignored
	for _, s := range []os.Signal{syscall.SIGHUP, syscall.SIGINT} {
		if signal.Ignored(s) {
			caught = append(caught, s)
		}
	}
	signal.Notify(unheeded, caught...)
}

var unheeded = make(chan os.Signal, 1)

// CloseOnExecAll keeps every descriptor above standard error from the programs that this process starts.
func CloseOnExecAll() {
	if err := launcher.CloseOnExecAll(); err != nil {
		slog.Warn("programs may inherit stray descriptors", "error", err)
	}
}

// cause strips the operation and the path, which our messages give themselves.
func cause(err error) error {
	if path, ok := errors.AsType[*fs.PathError](err); ok {
		return path.Err
	}
	return err
}
