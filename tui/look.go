package tui

import (
	"image"
	"image/color"
	"slices"
	"strings"

	"github.com/charmbracelet/colorprofile"
	"golang.org/x/sys/unix"

	"ragtime/cmd/command"
	"ragtime/term"
	"ragtime/tui/theme"
)

// look is the terminal's colours, as far as it has told them, and the theme that suits them.
type look struct {
	foreground, background color.Color
	light                  bool
	theme                  *theme.Theme
}

// colorProfile is what the client's terminal can show. NO_COLOR is for the theme: programs in panes see it too,
// and one that prints colour all the same was told to.
func colorProfile(caller command.Caller) colorprofile.Profile {
	if caller.Getenv("TMUX") != "" {
		return colorprofile.TrueColor // tmux reduces colours to what its own terminal has
	}
	env := slices.DeleteFunc(slices.Clone(caller.Env), func(v string) bool { return strings.HasPrefix(v, "NO_COLOR=") })
	return max(colorprofile.Env(env), colorprofile.ANSI)
}

func (m *model) isLight() bool {
	return m.config.Theme == "light" || m.config.Theme == "auto" && m.look.light
}

func (m *model) restyle() {
	mode := theme.Dark
	if m.client.Caller.Getenv("NO_COLOR") != "" {
		mode = theme.Plain
	} else if m.isLight() {
		mode = theme.Light
	}
	if m.look.theme == nil || m.look.theme.Mode != mode {
		m.look.theme = theme.New(mode)
	}
	m.shareColors()
}

// shareColors lets programs in panes, which ask as this client did, choose between dark and light too.
func (m *model) shareColors() {
	black, white := term.RGB(0, 0, 0), term.RGB(255, 255, 255)
	switch {
	case m.look.foreground != nil && m.look.background != nil:
		m.client.App.Mux.SetColors(term.ColorOf(m.look.foreground), term.ColorOf(m.look.background))
	case m.isLight():
		m.client.App.Mux.SetColors(black, white)
	case m.config.Theme == "dark":
		m.client.App.Mux.SetColors(white, black)
	}
}

// measure reads the terminal's size. It keeps clear of File.Fd, which would make the terminal blocking.
func (m *model) measure() {
	m.size = image.Pt(80, 24) // for a terminal that has not been given one
	if raw, err := m.client.Terminal.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			if size, err := unix.IoctlGetWinsize(int(fd), unix.TIOCGWINSZ); err == nil && size.Col > 0 && size.Row > 0 {
				m.size = image.Pt(min(int(size.Col), term.MaxSize), min(int(size.Row), term.MaxSize))
			}
		})
	}
	m.client.screen.Invalidate()
}
