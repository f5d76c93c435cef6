package outer

import (
	"cmp"
	"context"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"ragtime/term/proc"
)

// toolTime is how long one of the desktop's programs may take.
const toolTime = 4 * time.Second

// Env is the environment of the rt that attached, which tells what its terminal and desktop are.
type Env []string

func (e Env) get(name string) string { return proc.Getenv(e, name) }

// has reports whether a variable starts with one of the prefixes, such as "TERM=foot".
func (e Env) has(prefixes ...string) bool {
	return slices.ContainsFunc(e, func(variable string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(variable, prefix) })
	})
}

// InTmux reports whether the terminal is a pane of tmux.
func (e Env) InTmux() bool { return e.get("TMUX") != "" }

// ReadsUTF8 is false only if the locale says so. With none set, as in a container, the terminal most likely does.
func (e Env) ReadsUTF8() bool {
	locale := strings.ToLower(cmp.Or(e.get("LC_ALL"), e.get("LC_CTYPE"), e.get("LANG"), "utf8"))
	return e.InTmux() || strings.Contains(strings.ReplaceAll(locale, "-", ""), "utf8")
}

// EscapeIsAlt reports whether the terminal sends alt and an arrow as Esc and the arrow.
func (e Env) EscapeIsAlt() bool {
	return e.has("TERM=rxvt", "TERM=linux", "TERM=putty", "TERM_PROGRAM=Apple_Terminal")
}

func (e Env) remote() bool { return e.get("SSH_CONNECTION") != "" }
func (e Env) atAMac() bool { return runtime.GOOS == "darwin" && !e.remote() }

// run runs a program as the user would at this terminal. Its output goes to out, which may be nil.
func (e Env) run(input string, out *strings.Builder, argv ...string) (succeeded bool) {
	ctx, cancel := context.WithTimeout(context.Background(), toolTime)
	defer cancel()
	// env finds the program on the client's PATH, which is not the server's.
	cmd := exec.CommandContext(ctx, "/usr/bin/env", argv...)
	cmd.Env, cmd.Dir, cmd.Stdin, cmd.WaitDelay = append([]string{}, e...), "/", strings.NewReader(input), toolTime
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // a clipboard's tool stays behind to hold the text
	if out != nil {
		cmd.Stdout = out
	}
	return cmd.Run() == nil
}

// throughTmux wraps a sequence for the terminal around tmux, which passes it on if allow-passthrough is set.
func throughTmux(sequence string) string {
	return "\x1bPtmux;" + strings.ReplaceAll(sequence, "\x1b", "\x1b\x1b") + "\x1b\\"
}
