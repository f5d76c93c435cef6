package rig

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"ragtime/cmd/dev/e2e/need"
	"ragtime/cmd/home"
	"ragtime/term/keeper"
	"ragtime/term/proc"
)

// Patience bounds every wait. It is long because only a failing test uses it up.
const Patience = 60 * time.Second

// Rig is one user with one home. The server is stopped when the test ends, and a panic or data race in it fails the test.
type Rig struct {
	T    testing.TB
	Dir  string // HOME, and the working directory of commands
	Home string // RAGTIME_HOME
	// Env is the whole environment of commands. Append to it to add or override. $FS is the mount.
	Env []string

	user      *syscall.Credential
	root      string
	temporary string // TMPDIR, so that what a test leaves or deletes there is its own
}

// New makes a scratch home. No server runs yet.
func New(t testing.TB) *Rig {
	t.Helper()
	root, err := os.MkdirTemp("/tmp", "rt") // short, for the sockets' sake
	Check(t, err)
	root, err = filepath.EvalSymlinks(root)
	Check(t, err)
	r := &Rig{T: t, root: root, Dir: filepath.Join(root, "u"), Home: filepath.Join(root, "h")}
	Check(t, os.Mkdir(r.Dir, 0o700))
	r.temporary, err = os.MkdirTemp("", "rt") // as long and as linked as the system's
	Check(t, err)
	r.Env = []string{
		"HOME=" + r.Dir, "RAGTIME_HOME=" + r.Home, "FS=" + r.FS(), "TMPDIR=" + r.temporary,
		"PATH=" + Binary("") + ":" + filepath.Join(tools, "system"),
		"SHELL=/bin/sh", "PS1=$ ", "ENV=" + filepath.Join(tools, "shrc"), "TERM=xterm-256color", "LANG=C.UTF-8",
		"GORACE=atexit_sleep_ms=0 log_path=" + filepath.Join(root, "race"),
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.invalid", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.invalid",
	}
	t.Cleanup(r.close)
	return r
}

// Mounted is New with the server started and the tree mounted.
func Mounted(t testing.TB) *Rig {
	t.Helper()
	need.FUSE(t)
	r := New(t)
	r.Run("mount")
	return r
}

// StartWithoutFUSE starts the server where it cannot mount.
func (r *Rig) StartWithoutFUSE() Result { return r.TrySh(r.WithoutFUSE("rt start")) }

// WithoutFUSE returns a script that runs a simple command where nothing can mount.
func (r *Rig) WithoutFUSE(command string) string {
	if need.NoFUSE() != nil {
		return command
	}
	need.Programs(r.T, "unshare", "mount")
	if os.Getuid() != 0 {
		need.Missing(r.T, "root, to hide /dev/fuse")
	}
	return `unshare -m sh -ec 'mount --bind /dev/null /dev/fuse; ` + command + `'`
}

// As makes another user the owner of the rig, and runs its commands as that user. Only root can.
func (r *Rig) As(uid int) {
	r.T.Helper()
	if os.Getuid() != 0 {
		need.Missing(r.T, "root, to act as another user")
	}
	Check(r.T, errors.Join(os.Chown(r.root, uid, uid), os.Chown(r.Dir, uid, uid), os.Chown(r.temporary, uid, uid), os.Chmod(r.root, 0o755)))
	r.user = &syscall.Credential{Uid: uint32(uid), Gid: uint32(uid)}
}

var panicked = regexp.MustCompile(`(?im)^panic:|^fatal error:|level=ERROR msg="?[^"\n]*panic`)

func (r *Rig) close() {
	if stopped := r.Try("stop"); stopped.Code != 0 {
		r.T.Errorf("rt stop: %s", stopped.Stderr)
	}
	if pid := r.KeeperPID(); pid != 0 {
		r.T.Errorf("rt stop left the keeper, pid %d", pid)
		_ = syscall.Kill(pid, keeper.Stop)
	}
	_ = exec.Command("fusermount3", "-uzq", r.FS()).Run() // after a test that killed the server
	log, _ := os.ReadFile(filepath.Join(r.Home, "logs", "server.log"))
	if panicked.Match(log) {
		r.T.Error("the server panicked")
	}
	races, _ := filepath.Glob(filepath.Join(r.root, "race.*"))
	for _, path := range races {
		report, _ := os.ReadFile(path)
		r.T.Errorf("data race:\n%s", report)
	}
	if r.T.Failed() {
		r.T.Logf("server log:\n%s", log[max(0, len(log)-8000):])
	}
	os.RemoveAll(r.root)
	os.RemoveAll(r.temporary)
}

// FS is a path in the mount.
func (r *Rig) FS(names ...string) string {
	return filepath.Join(r.Home, "fs", filepath.Join(names...))
}

// Command prepares a program from the rig's PATH, or at a path, in the rig's environment. It is killed when the test ends.
func (r *Rig) Command(program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithCancel(context.Background())
	r.T.Cleanup(cancel)
	return r.command(ctx, program, args...)
}

func (r *Rig) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "/usr/bin/env", append([]string{program}, args...)...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = r.Dir, r.Env, time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: r.user}
	return cmd
}

// Result is how a command ended.
type Result struct {
	Stdout, Stderr string
	Code           int
}

// Exec runs a program with the given input, and does not judge how it ended.
func (r *Rig) Exec(stdin, program string, args ...string) Result {
	ctx, cancel := context.WithTimeout(context.Background(), 2*Patience)
	defer cancel()
	var stdout, stderr strings.Builder
	cmd := r.command(ctx, program, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	var exit *exec.ExitError
	if err := errors.Join(cmd.Run(), ctx.Err()); ctx.Err() != nil || err != nil && !errors.As(err, &exit) {
		r.T.Errorf("%s %q: %v\n%s", program, args, err, &stderr)
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Try runs rt.
func (r *Rig) Try(args ...string) Result { return r.Exec("", "rt", args...) }

// TrySh runs a script with sh -e.
func (r *Rig) TrySh(script string) Result { return r.Exec("", "sh", "-ec", script) }

// Run runs rt, requires success and returns its output without the last newline.
func (r *Rig) Run(args ...string) string {
	r.T.Helper()
	return r.succeeded("rt "+strings.Join(args, " "), r.Try(args...))
}

// Sh is Run for a script.
func (r *Rig) Sh(script string) string {
	r.T.Helper()
	return r.succeeded(script, r.TrySh(script))
}

func (r *Rig) succeeded(what string, result Result) string {
	r.T.Helper()
	if result.Code != 0 {
		r.T.Fatalf("%s: exit %d\n%s%s", what, result.Code, result.Stdout, result.Stderr)
	}
	return strings.TrimSuffix(result.Stdout, "\n")
}

// Fails runs rt and requires the exit code, and a message that matches the pattern.
func (r *Rig) Fails(code int, pattern string, args ...string) {
	r.T.Helper()
	if got := r.Try(args...); got.Code != code || !regexp.MustCompile(pattern).MatchString(got.Stderr) {
		r.T.Fatalf("rt %q: exit %d with %q; want exit %d with /%s/", args, got.Code, got.Stderr, code, pattern)
	}
}

// JSON runs rt and decodes what it prints.
func JSON[T any](r *Rig, args ...string) (value T) {
	r.T.Helper()
	Check(r.T, json.Unmarshal([]byte(r.Run(args...)), &value))
	return value
}

// ServerPID is the running server's process.
func (r *Rig) ServerPID() int {
	r.T.Helper()
	return JSON[struct{ PID int }](r, "status", "--json").PID
}

// KeeperPID is the running keeper's process, or 0.
func (r *Rig) KeeperPID() int {
	pid, _ := home.Home(r.Home).Keeper()
	return pid
}

// Crash kills the server and waits until it has gone. The panes go on, and the next command waits for the next server.
func (r *Rig) Crash() {
	r.T.Helper()
	r.kill(r.ServerPID())
}

// PowerCut kills the keeper and the server at once, which hangs up on every pane.
func (r *Rig) PowerCut() {
	r.T.Helper()
	r.kill(r.ServerPID(), r.KeeperPID())
}

func (r *Rig) kill(pids ...int) {
	r.T.Helper()
	var processes []proc.Process
	for _, pid := range pids {
		process, err := proc.Find(pid)
		Check(r.T, err)
		processes = append(processes, process)
	}
	for _, signal := range []syscall.Signal{syscall.SIGSTOP, syscall.SIGKILL} { // or one would start the other again
		for _, pid := range pids {
			Check(r.T, syscall.Kill(pid, signal))
		}
	}
	Eventually(r.T, "the killed are gone", func() bool { return !slices.ContainsFunc(processes, proc.Process.Runs) })
}

// Write saves an executable file, making its folders. A relative path is under Dir.
func (r *Rig) Write(path, content string) {
	r.T.Helper()
	if !filepath.IsAbs(path) {
		path = filepath.Join(r.Dir, path)
	}
	Check(r.T, os.MkdirAll(filepath.Dir(path), 0o700))
	syscall.ForkLock.RLock() // a child of a parallel test would hold the file open, and running it would be ETXTBSY
	defer syscall.ForkLock.RUnlock()
	Check(r.T, os.WriteFile(path, []byte(content), 0o700))
}
