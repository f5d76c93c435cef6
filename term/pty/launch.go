package pty

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
)

// A command starts in two steps: this program runs itself under launcherName,
// and that copy changes directory and becomes the command. Go starts children
// with vfork and stalls until they exec, so a chdir or a PATH search that
// touched a FUSE mount served by this very process could deadlock it.
const (
	launcherName = "ragtime-launcher"
	reportFD     = 3 // closed by a successful exec; otherwise it carries the reason
)

// The check is here and not in main so that test binaries can start panes too.
func init() { //nolint:gochecknoinits // one string comparison
	if len(os.Args) > 3 && os.Args[0] == launcherName {
		CloseOnExecAll()
		fmt.Fprint(os.NewFile(reportFD, "report"), become(os.Args[1], os.Args[2], os.Args[3:]))
		os.Exit(127)
	}
}

// launcher is a copy of this program that an upgrade leaves alone. See UseLauncher.
var launcher string

// UseLauncher names the file to start commands through, in place of the one that this process was run from,
// which may be replaced or deleted. Call it before any command starts.
func UseLauncher(program string) { launcher = program }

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
	if child.Program = launcher; launcher == "" {
		if child.Program, err = os.Executable(); err != nil {
			return 0, nil, err
		}
	}
	var report *os.File
	if report, child.Report, err = os.Pipe(); err != nil {
		return 0, nil, err
	}
	defer report.Close()
	child.Argv = append([]string{launcherName, strconv.FormatUint(uint64(command.Mark), 10), command.Dir}, command.Argv...)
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

// become replaces the launcher with the command. It returns only on failure.
func become(mark, dir string, argv []string) error {
	if value, err := strconv.ParseUint(mark, 10, 64); err == nil {
		setMark(Mark(value))
	}
	if err := os.Chdir(dir); err != nil {
		return fmt.Errorf("cannot start in %q: %w", dir, cause(err))
	}
	// Getwd returns PWD if that names this directory, as a path through a symbolic link may.
	if here, _ := os.Getwd(); os.Getenv("PWD") != "" && os.Getenv("PWD") != here {
		_ = os.Setenv("PWD", dir)
	}
	// Ignored signals stay ignored across exec, and caught ones are reset. A
	// server started by nohup or with & must not give its panes a dead Ctrl-C.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP, syscall.SIGINT, syscall.SIGTSTP, syscall.SIGTTIN, syscall.SIGTTOU)
	path, err := exec.LookPath(argv[0])
	if err == nil || errors.Is(err, exec.ErrDot) {
		err = syscall.Exec(path, argv, os.Environ())
	}
	if errors.Is(err, syscall.ENOEXEC) { // a script with no #! line
		err = syscall.Exec("/bin/sh", append([]string{"sh", path}, argv[1:]...), os.Environ())
	}
	if len(argv) == 1 && strings.Contains(argv[0], " ") { // tmux would have given it to a shell
		return fmt.Errorf("cannot run %q: %w; for a shell command, put `sh -c` before it", argv[0], cause(err))
	}
	return fmt.Errorf("cannot run %q: %w", argv[0], cause(err))
}

// CloseOnExecAll keeps every descriptor above standard error from the programs
// that this process starts, including those that it was left by its own parent.
func CloseOnExecAll() {
	var names []string
	dir, err := os.Open("/dev/fd")
	if err == nil {
		defer dir.Close()
		names, err = dir.Readdirnames(0) // on macOS, ReadDir stops at the first descriptor that it cannot stat
	}
	if err != nil {
		slog.Warn("programs may inherit stray descriptors", "error", err)
	}
	for _, name := range names {
		if fd, _ := strconv.Atoi(name); fd > syscall.Stderr {
			syscall.CloseOnExec(fd)
		}
	}
}

// cause strips the operation and the path, which our messages give themselves.
func cause(err error) error {
	if lookup, ok := errors.AsType[*exec.Error](err); ok {
		err = lookup.Err
	}
	if path, ok := errors.AsType[*fs.PathError](err); ok {
		err = path.Err
	}
	return err
}
