// Package remote is `rt --host`: it runs a command of rt's, or the UI, on another machine, through the user's own ssh.
package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"time"

	xterm "golang.org/x/term"

	"ragtime/cmd/command"
	"ragtime/term"
	"ragtime/tui/outer"
)

const (
	// sshFailed is ssh's exit status when the failure is its own, and not the far command's.
	sshFailed = 255
	// badUsage is rt's for a command line that it cannot read.
	badUsage = 2
)

// Host is an ssh destination, and a folder there.
type Host struct{ Name, Dir string }

// ParseHost reads NAME or NAME:DIR, where NAME may be an IPv6 address in brackets.
func ParseHost(text string) (h Host, err error) {
	h.Name, h.Dir, _ = strings.Cut(text, ":")
	if name, dir, closed := strings.Cut(text, "]"); closed && strings.Contains(h.Name, "[") {
		h = Host{strings.Replace(name, "[", "", 1), strings.TrimPrefix(dir, ":")}
	}
	if h.Name == "" || h.Name[0] == '-' || strings.HasPrefix(text, "ssh://") {
		return h, command.Usagef("--host takes NAME or NAME:DIR, and not %q; a port or another option goes in your ssh settings", text)
	}
	return h, nil
}

// Call is one command line for the far rt.
type Call struct {
	Host
	Args []string
	// Again is the line that shows the UI once more after a cut. To repeat Args might start another agent.
	Again []string
	// Version is this rt's.
	Version string
}

// Run ends as the far command does. If that is the UI and the connection is cut, it connects again until it is told to stop.
func (c Call) Run() error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	result := c.connect(ctx, c.Args, os.Stderr)
	if !result.wasCut() || !result.hasTheTerminal {
		return c.outcome(ctx, result)
	}
	for pause, said := time.Duration(0), ""; result.wasCut() && !result.wasRefused(); pause = min(2*pause+time.Second/4, 10*time.Second) {
		if result.everHadTerminal {
			pause, said = 0, ""
			c.say("the connection to %s was cut, and the agents there go on. Connecting again; ctrl-c stops that", c.Name)
		} else if why := result.complaint(); why != said {
			said = why
			c.say("%s", why)
		}
		select {
		case <-ctx.Done():
			return c.outcome(ctx, result)
		case <-time.After(pause):
		}
		result = c.connect(ctx, c.Again, io.Discard)
	}
	if result.wasCut() {
		c.say("%s", result.complaint())
	}
	return c.outcome(ctx, result)
}

func (Call) say(format string, args ...any) {
	fmt.Fprintln(os.Stderr, "rt:", term.SafeLine(fmt.Sprintf(format, args...)))
}

// connection is how one run of ssh went.
type connection struct {
	farOutput
	stderr tail
	status int
	err    error // ssh could not be run, or its output could not be written
}

func (r *connection) wasCut() bool { return r.status == sshFailed || r.status < 0 }

// wasRefused reports a failure that another try would not mend, and might get the user locked out for.
func (r *connection) wasRefused() bool {
	return bytes.Contains(r.stderr, []byte("Permission denied")) || bytes.Contains(r.stderr, []byte("verification failed"))
}

func (r *connection) complaint() string {
	text := strings.TrimSpace(string(r.stderr))
	return text[strings.LastIndexByte(text, '\n')+1:]
}

func (c Call) connect(ctx context.Context, args []string, stderr io.Writer) *connection {
	r := &connection{farOutput: farOutput{to: os.Stdout}}
	options, lineEnd := []string{"-T"}, "\n"
	// A far terminal joins the two outputs and rewrites line ends, so there is one only if all three streams are this one's.
	if xterm.IsTerminal(0) && xterm.IsTerminal(1) && xterm.IsTerminal(2) {
		options, lineEnd = []string{"-t", "-e", "none", "-o", "LogLevel=ERROR"}, "\r\n"
		if cooked, err := xterm.GetState(0); err == nil {
			defer func() { _ = xterm.Restore(0, cooked) }() // for an ssh that was killed
		}
	}
	r.onReady = func() {
		if far := r.version(); far != c.Version {
			fmt.Fprint(stderr, term.SafeLine(fmt.Sprintf("rt: %s has version %s, and this is %s: the command is that version's", c.Name, far, c.Version)), lineEnd)
		}
	}
	// Without the probes, ssh would not notice for hours that a laptop had slept.
	options = append(options, "-o", "RemoteCommand=none", "-o", "ServerAliveInterval=5", "-o", "ServerAliveCountMax=3", "--", c.Name, farCommand(c.Dir, args))
	ssh := exec.CommandContext(ctx, "ssh", options...)
	ssh.Stdin, ssh.Stderr = os.Stdin, io.MultiWriter(stderr, &r.stderr)
	// The delay is for a ProxyCommand that outlives ssh. The output is read apart, so that it cuts no slow reader short.
	ssh.Cancel, ssh.WaitDelay = func() error { return ssh.Process.Signal(syscall.SIGTERM) }, time.Second
	stdout, err := ssh.StdoutPipe()
	if err == nil {
		err = ssh.Start()
	}
	if r.err = err; err != nil {
		return r
	}
	_, r.err = io.Copy(&r.farOutput, stdout)
	stdout.Close()
	_ = ssh.Wait() // its status says all
	r.status = ssh.ProcessState.ExitCode()
	if r.hasTheTerminal {
		fmt.Print(outer.Leave)
	}
	return r
}

func (c Call) outcome(ctx context.Context, r *connection) error {
	fail := func(format string, args ...any) error {
		return &command.Exit{Code: max(r.status, 1), Message: fmt.Sprintf(format, args...)}
	}
	switch {
	case ctx.Err() != nil:
		return &command.Exit{Code: 130}
	case errors.Is(r.err, exec.ErrNotFound):
		return fail("--host needs ssh, which is not installed")
	case errors.Is(r.err, syscall.E2BIG):
		return fail("the arguments are too long for ssh: pass the text on standard input")
	case r.err != nil:
		return r.err
	case r.state == "missing":
		return fail("there is no rt on %s: install Ragtime there, on the PATH of your login shell", c.Name)
	case r.state == "other":
		return fail("%s on %s is not Ragtime: install Ragtime there, before it on the PATH", r.detail, c.Name)
	case r.state == "old":
		return fail("the rt on %s is version %s, which is too old for --host: install this one (%s) there", c.Name, r.version(), c.Version)
	case r.state == "nodir":
		return fail("there is no folder %s on %s", c.Dir, c.Name)
	case r.state == "" && r.wasCut():
		return fail("cannot log in to %s: make `ssh %[1]s` work first", c.Name)
	case r.state == "":
		return fail("the login shell on %s ran no command; it said: %s", c.Name, strings.TrimSpace(string(r.seen)))
	case r.wasCut():
		return fail("the connection to %s was cut, and the command may have been carried out", c.Name)
	case r.status == badUsage && r.version() != c.Version:
		return fail("version %s on %s did not understand the command. If it is right for this one (%s), install that there", r.version(), c.Name, c.Version)
	case r.status != 0:
		return &command.Exit{Code: r.status}
	}
	return nil
}
