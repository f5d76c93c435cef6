package tui

import (
	"image"
	"slices"
	"strings"

	"github.com/charmbracelet/colorprofile"
	uv "github.com/charmbracelet/ultraviolet"
	"golang.org/x/sys/unix"

	"ragtime/cmd/command"
	"ragtime/term"
	"ragtime/term/input"
	"ragtime/tui/outer"
	"ragtime/tui/theme"
)

// look is the terminal's colours, as far as it has told them, and the theme that suits them.
type look struct {
	display  term.Display
	light    bool
	answered bool // all that it was asked, as far as it will
	theme    *theme.Theme
}

// colorProfile is what the client's terminal can show. NO_COLOR is for the theme: programs in panes see it too,
// and one that prints colour all the same was told to.
func colorProfile(caller command.Caller) colorprofile.Profile {
	if outer.Env(caller.Env).InTmux() {
		return colorprofile.TrueColor // tmux reduces colours to what its own terminal has
	}
	env := slices.DeleteFunc(slices.Clone(caller.Env), func(v string) bool { return strings.HasPrefix(v, "NO_COLOR=") })
	return max(colorprofile.Env(env), colorprofile.ANSI)
}

// takeAnswer takes what the terminal says of itself.
func (m *model) takeAnswer(event input.Event) {
	display := &m.look.display
	m.unchanged = true
	switch e := event.Event.(type) {
	case uv.ForegroundColorEvent:
		display.Fg = term.ColorOf(e.Color)
	case uv.BackgroundColorEvent:
		display.Bg, m.look.light, m.unchanged = term.ColorOf(e.Color), !e.IsDark(), false
		m.restyle()
	case uv.DarkColorSchemeEvent, uv.LightColorSchemeEvent:
		m.client.screen.Send(outer.Questions())
	case uv.PrimaryDeviceAttributesEvent:
		const takesOSC52 = 52
		m.look.answered, m.clipboard.declared = true, slices.Contains(e, takesOSC52)
		m.shareDisplay()
	default:
		if index, color, ok := outer.PaletteAnswer(event.Raw); ok {
			display.Palette[index] = term.ParseColor(color)
		}
	}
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
		if colorProfile(m.client.Caller) == colorprofile.ANSI {
			m.look.theme = theme.In16Colors(mode)
		}
	}
	m.shareDisplay()
}

// shareDisplay lets programs in panes, which ask as this client did, choose between dark and light too.
func (m *model) shareDisplay() {
	display, black, white := m.look.display, term.RGB(0, 0, 0), term.RGB(255, 255, 255)
	switch {
	case display.Fg != 0 && display.Bg != 0:
	case m.isLight():
		display.Fg, display.Bg = black, white
	case m.config.Theme == "dark":
		display.Fg, display.Bg = white, black
	case !m.look.answered:
		return // what the last terminal said stands until this one has spoken
	}
	m.client.App.Mux.SetDisplay(display)
}

// measure reads the terminal's size. It keeps clear of File.Fd, which would make the terminal blocking.
func (m *model) measure() {
	m.size = image.Pt(80, 24) // for a terminal that has not been given one
	if raw, err := m.client.Terminal.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			if size, err := unix.IoctlGetWinsize(int(fd), unix.TIOCGWINSZ); err == nil && size.Col > 0 && size.Row > 0 {
				m.size = image.Pt(min(int(size.Col), term.MaxSize), min(int(size.Row), term.MaxSize))
				m.look.display.CellWidth, m.look.display.CellHeight = int(size.Xpixel/size.Col), int(size.Ypixel/size.Row)
			}
		})
	}
	m.shareDisplay()
	m.client.screen.Invalidate()
}
