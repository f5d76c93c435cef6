package worktree

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// These are kept in the worktree's git directory, and so go with it.
const (
	setupLog = "ragtime-setup.log"
	// setupDone marks a setup that succeeded, and lists the ignored files that it left.
	setupDone = "ragtime-setup"
)

const shownLines = 15

func (t Tree) private(ctx context.Context, name string) (string, error) {
	dir, err := t.repo.git(ctx, t.Top, "rev-parse", "--absolute-git-dir")
	return filepath.Join(dir, name), err
}

// Setup runs a shell script in dir, unless one has succeeded in this worktree.
// It calls starting first. The error of a script that fails has the end of its output.
func (t Tree) Setup(ctx context.Context, dir, script string, starting func()) error {
	done, err := t.private(ctx, setupDone)
	if err != nil || script == "" {
		return err
	}
	if _, err := os.Stat(done); err == nil {
		return nil
	}
	_, earlier, err := t.status(ctx) // an agent may have worked here before the file had a setup
	if err != nil {
		return err
	}
	log, err := os.Create(filepath.Join(filepath.Dir(done), setupLog))
	if err != nil {
		return err
	}
	defer log.Close()
	starting()
	cmd := command(ctx, t.repo.Env, "/bin/sh", "-ec", script)
	cmd.Env = append(cmd.Env, "RAGTIME_PROJECT="+t.repo.Root, "PWD="+dir)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, log, log
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("setup failed (%w); its output is in %s%s", err, log.Name(), tail(log))
	}
	_, ignored, err := t.status(ctx)
	if err != nil {
		return err
	}
	return os.WriteFile(done, []byte(strings.Join(without(ignored, earlier), "\x00")), 0o600)
}

// madeBySetup returns the ignored paths that setup left, and when it ended. With no setup, there are none.
func (t Tree) madeBySetup(ctx context.Context) (paths []string, ended time.Time) {
	done, err := t.private(ctx, setupDone)
	info, err2 := os.Stat(done)
	if err != nil || err2 != nil {
		return nil, ended
	}
	list, _ := os.ReadFile(done) // an unread list lets nothing go
	return strings.Split(string(list), "\x00"), info.ModTime()
}

// tail returns a file's last lines, each indented on a line of its own.
func tail(f *os.File) (text string) {
	const most = 4096
	size, _ := f.Seek(0, io.SeekEnd)
	end, _ := io.ReadAll(io.NewSectionReader(f, max(0, size-most), most)) // the error names the file in any case
	lines := strings.FieldsFunc(string(end), func(r rune) bool { return r == '\n' || r == '\r' })
	for _, line := range lines[max(0, len(lines)-shownLines):] {
		text += "\n    " + line
	}
	return text
}

// command prepares a program that ends with ctx, children and all.
func command(ctx context.Context, env []string, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	// A git hook that calls rt sets these for the repository that it runs in.
	cmd.Env = slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE"
	})
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second
	return cmd
}
