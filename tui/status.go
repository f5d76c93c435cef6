package tui

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/ncruces/go-strftime"

	"ragtime/cmd/home/config"
	"ragtime/term/rescue"
)

// status is what the user has asked for in the status bar. It has a timer only for what was asked.
type status struct {
	settings            config.Status
	stop                func()
	output, host, clock string
}

func (s *status) parts() []string {
	return slices.DeleteFunc([]string{s.output, s.host, s.clock}, func(part string) bool { return part == "" })
}

// follow takes up the settings, if they have changed.
func (s *status) follow(c *client, settings config.Status) {
	if settings == s.settings {
		return
	}
	if s.stop != nil {
		s.stop()
	}
	ctx, stop := context.WithCancel(c.ctx)
	*s = status{settings: settings, stop: stop}
	if settings.Host {
		name, _ := os.Hostname()
		s.host, _, _ = strings.Cut(name, ".")
	}
	if settings.Clock != "" {
		c.keepFresh(ctx, &s.clock, func() (string, time.Duration) { return clock(settings.Clock, time.Now()) })
	}
	if settings.Command != "" {
		c.keepFresh(ctx, &s.output, func() (string, time.Duration) { return c.statusCommand(ctx, settings), settings.Every })
	}
}

// keepFresh sets a text of the model to what read returns, each time that the last has run out.
func (c *client) keepFresh(ctx context.Context, text *string, read func() (string, time.Duration)) {
	rescue.Go("the status bar", func() {
		for ctx.Err() == nil {
			fresh, lasts := read()
			c.do(func(m *model) {
				if m.unchanged = fresh == *text || ctx.Err() != nil; !m.unchanged {
					*text = fresh
				}
			})
			select {
			case <-ctx.Done():
			case <-time.After(lasts):
			}
		}
	})
}

// clock is the time, and how long that stays true: to the next minute, unless the format shows seconds.
func clock(format string, now time.Time) (string, time.Duration) {
	unit := time.Minute
	if minute := now.Truncate(unit); strftime.Format(format, minute) != strftime.Format(format, minute.Add(time.Second)) {
		unit = time.Second
	}
	return strftime.Format(format, now), now.Truncate(unit).Add(unit).Sub(now)
}

// statusCommand is the first line that the user's command prints, or else why it failed.
func (c *client) statusCommand(ctx context.Context, settings config.Status) string {
	ctx, cancel := context.WithTimeout(ctx, max(settings.Every, commandPatience))
	defer cancel()
	// The shell changes directory, since that may be in the server's own mount.
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", `cd "$1" 2>/dev/null; eval "$2"`, "status", c.paneDir(), settings.Command)
	var out output
	cmd.Env, cmd.Stdout, cmd.WaitDelay = c.Caller.Env, &out, time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	err := cmd.Run()
	line, _, _ := strings.Cut(out.String(), "\n")
	const longest, cannotRun = 1 << 10, 126
	switch line = strings.TrimSpace(ansi.Strip(line[:min(len(line), longest)])); {
	case line == "" && ctx.Err() != nil:
		return "status command: timed out"
	case line == "" && (cmd.ProcessState == nil || cmd.ProcessState.ExitCode() >= cannotRun):
		return "status command: " + err.Error()
	}
	return line
}
