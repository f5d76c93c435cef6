package tmux

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"ragtime/mux"
	"ragtime/mux/layout"
	"ragtime/term"
)

// field is the value of a name in a format.
func (at place) field(name string) (string, error) {
	if read := fieldOfPane(name); read != nil {
		if at.pane == nil {
			return "", nil
		}
		return read(at), nil
	}
	if read := fieldOfWindow(name); read != nil {
		if at.window.ID == 0 {
			return "", nil
		}
		return read(at), nil
	}
	switch host, _ := os.Hostname(); name {
	case "host":
		return host, nil
	case "host_short":
		return strings.Split(host, ".")[0], nil
	case "version":
		return version, nil
	case "pid":
		return strconv.Itoa(os.Getpid()), nil
	case "client_termtype", "client_control_mode", "window_bigger": // as for a tmux with no client
		return "", nil
	}
	value, err := at.option(name)
	if err != nil {
		return "", fmt.Errorf("#{%s} in a format is not supported", name)
	}
	if name != "status" && (value == "on" || value == "off") {
		value = bit(value == "on")
	}
	return value, nil
}

func (at place) paneID() string      { return fmt.Sprint("%", at.pane.Number()) }
func (at place) windowID() string    { return fmt.Sprint("@", at.window.ID) }
func (at place) windowIndex() string { return strconv.Itoa(at.window.Index - at.indexOffset()) }

func (at place) tile() layout.Rect {
	return at.window.Places[slices.Index(at.window.Panes, at.pane)].Rect
}

// isNth reports whether the window is the session's current one (0), or its last (1).
func (at place) isNth(n int) bool {
	used := at.session.byUse()
	return n < len(used) && used[n].ID == at.window.ID && (n == 0 || at.window.Selected > 0)
}

func number(read func(place) int) func(place) string {
	return func(at place) string { return strconv.Itoa(read(at)) }
}

func truth(read func(place) bool) func(place) string {
	return func(at place) string { return bit(read(at)) }
}

func ofScreen(read func(term.Emulator) int) func(place) string {
	return number(func(at place) (n int) {
		at.pane.Read(func(e term.Emulator) { n = read(e) })
		return n
	})
}

func fieldOfPane(name string) func(place) string {
	switch name {
	case "pane_id":
		return place.paneID
	case "pane_title":
		return func(at place) string {
			title, _ := os.Hostname()
			at.pane.Read(func(e term.Emulator) { title = cmp.Or(e.Title(), title) })
			return cmp.Or(at.pane.Info().GivenLabel, title)
		}
	case "pane_pid":
		return number(func(at place) int { return at.pane.Info().PID })
	case "pane_current_command":
		return func(at place) string { return term.SafeLine(at.pane.Foreground().Name) }
	case "pane_current_path":
		return func(at place) string { return at.pane.CurrentDir() }
	case "pane_tty":
		return func(at place) string { return at.pane.TTY() }
	case "pane_start_path":
		return func(at place) string { return at.pane.Info().Dir }
	case "pane_dead":
		return truth(func(at place) bool { return at.pane.Info().State != mux.Running })
	case "pane_dead_status":
		return func(at place) string {
			if info := at.pane.Info(); info.State == mux.Ended && info.Exit.Signal == "" {
				return strconv.Itoa(info.Exit.Code)
			}
			return ""
		}
	case "pane_width":
		return ofScreen(func(e term.Emulator) int { cols, _ := e.Size(); return cols })
	case "pane_height":
		return ofScreen(func(e term.Emulator) int { _, rows := e.Size(); return rows })
	case "cursor_x":
		return ofScreen(func(e term.Emulator) int { return e.Cursor().X })
	case "cursor_y":
		return ofScreen(func(e term.Emulator) int { return e.Cursor().Y })
	case "history_size":
		return ofScreen(func(e term.Emulator) int { first, top := e.Lines(); return top - first })
	case "pane_in_mode": // copy mode is a client's, and takes no keys from a script
		return truth(func(place) bool { return false })
	case "ragtime_name":
		return func(at place) string { return at.pane.Name() }
	}
	return nil
}

func fieldOfWindow(name string) func(place) string {
	switch name {
	case "session_name":
		return func(at place) string { return at.session.name }
	case "session_id":
		return func(at place) string { return at.session.id() }
	case "session_windows":
		return number(func(at place) int { return len(at.session.windows) })
	case "session_created":
		return number(func(at place) int { return int(at.session.windows[0].Panes[0].Info().Started.Unix()) })
	case "session_path":
		return func(at place) string { return at.session.windows[0].Panes[0].Info().Dir }
	case "session_attached":
		return truth(func(at place) bool {
			return slices.ContainsFunc(at.session.windows, func(w mux.Window) bool { return w.Shown })
		})
	case "window_id":
		return place.windowID
	case "window_index":
		return place.windowIndex
	case "window_name":
		return func(at place) string { return at.window.Name }
	case "window_panes":
		return number(func(at place) int { return len(at.window.Panes) })
	case "window_width":
		return number(func(at place) int { return at.window.Size.W })
	case "window_height":
		return number(func(at place) int { return at.window.Size.H - 1 }) // tmux has no title row at the top
	case "window_active":
		return truth(func(at place) bool { return at.isNth(0) })
	case "window_zoomed_flag":
		return truth(func(at place) bool { return at.window.Zoomed })
	case "window_flags":
		return func(at place) string {
			flags := mux.Window{Last: at.isNth(1), Zoomed: at.window.Zoomed}.Marks()
			if at.isNth(0) {
				flags = "*" + flags
			}
			return flags
		}
	case "pane_index":
		return number(place.paneIndex)
	case "pane_active":
		return truth(func(at place) bool { return at.pane == at.window.Focused })
	case "pane_synchronized":
		return truth(func(at place) bool { return at.window.Synced })
	case "pane_left":
		return number(func(at place) int { return at.tile().X })
	case "pane_top":
		return number(func(at place) int { return at.tile().Y })
	case "pane_right":
		return number(func(at place) int { return at.tile().X + at.tile().W - 1 })
	case "pane_bottom":
		return number(func(at place) int { return at.tile().Y + at.tile().H - 2 })
	case "pane_at_left":
		return truth(func(at place) bool { return at.tile().X == 0 })
	case "pane_at_top":
		return truth(func(at place) bool { return at.tile().Y == 0 })
	case "pane_at_right":
		return truth(func(at place) bool { return at.tile().X+at.tile().W == at.window.Size.W })
	case "pane_at_bottom":
		return truth(func(at place) bool { return at.tile().Y+at.tile().H == at.window.Size.H })
	}
	return nil
}
