package pty

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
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

func launch(command Command, tty *os.File) (*os.Process, error) {
	return launchWith(command, tty, tty, &syscall.SysProcAttr{Setsid: true, Setctty: true})
}

func launchWith(command Command, input, output *os.File, session *syscall.SysProcAttr) (*os.Process, error) {
	self, err := executable()
	if err != nil {
		return nil, err
	}
	report, reporter, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer report.Close()
	argv := append([]string{launcherName, strconv.FormatUint(uint64(command.Mark), 10), command.Dir}, command.Argv...)
	child, err := os.StartProcess(self, argv, &os.ProcAttr{
		Env:   append([]string{}, command.Env...), // nil would mean the server's own
		Files: []*os.File{input, output, output, reporter},
		Sys:   session,
	})
	reporter.Close()
	if err != nil {
		return nil, fmt.Errorf("cannot run %q: %w", command.Argv[0], cause(err))
	}
	if reason, _ := io.ReadAll(report); len(reason) > 0 {
		_, _ = child.Wait()
		return nil, errors.New(string(reason))
	}
	return child, nil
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
	entries, _ := os.ReadDir("/dev/fd")
	for _, entry := range entries {
		if fd, _ := strconv.Atoi(entry.Name()); fd > syscall.Stderr {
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
