package tmux

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"path"
	"slices"
	"strconv"
	"strings"

	"ragtime/cmd/app"
	"ragtime/mux"
	"ragtime/mux/layout"
)

// ownSession is the windows that are in no workspace.
const ownSession = "ragtime"

// session is a workspace, whose name is the session's and then, after a colon, the socket's.
type session struct {
	name, workspace string
	windows         []mux.Window // by index
}

func (s session) id() string { return fmt.Sprint("$", crc32.ChecksumIEEE([]byte(s.workspace))%1e6) }

// byUse lists the windows, the current one first.
func (s session) byUse() []mux.Window {
	return slices.SortedStableFunc(slices.Values(s.windows), func(a, b mux.Window) int { return b.Selected - a.Selected })
}

// place is a pane, with its window and its session. The zero place is nowhere.
type place struct {
	app     *app.App
	session session
	window  mux.Window
	pane    *mux.Pane
}

func (at place) inWindow(w mux.Window) place {
	at.window, at.pane = w, w.Focused
	return at
}

// indexOffset is what tmux's index of a window is short of the mux's. The own session's are those in the status bar.
func (at place) indexOffset() int {
	if at.session.workspace == "" {
		return 0
	}
	return 1 - at.app.Config.Get().Tmux.BaseIndex
}

func (at place) paneIndex() int {
	return slices.Index(at.window.Panes, at.pane) + at.app.Config.Get().Tmux.PaneBaseIndex
}

func (r *run) workspace(name string) string { return strings.TrimSuffix(name+":"+r.socket, ":") }

// everySession has the current place of each session of every socket, by name.
func (r *run) everySession() (all []place) {
	byWorkspace := map[string][]mux.Window{}
	for _, w := range r.call.App.Mux.Windows() {
		byWorkspace[w.Workspace] = append(byWorkspace[w.Workspace], w)
	}
	for workspace, windows := range byWorkspace {
		slices.SortFunc(windows, func(a, b mux.Window) int { return a.Index - b.Index })
		name, _, _ := strings.Cut(workspace, ":")
		s := session{cmp.Or(name, ownSession), workspace, windows}
		all = append(all, place{app: r.call.App, session: s}.inWindow(s.byUse()[0]))
	}
	slices.SortFunc(all, func(a, b place) int { return cmp.Compare(a.session.name, b.session.name) })
	return all
}

// sessions is those of the socket.
func (r *run) sessions() []place {
	return slices.DeleteFunc(r.everySession(), func(at place) bool {
		_, socket, _ := strings.Cut(at.session.workspace, ":")
		return socket != r.socket
	})
}

func windowsOf(sessions ...place) (windows []place) {
	for _, at := range sessions {
		for _, w := range at.session.windows {
			windows = append(windows, at.inWindow(w))
		}
	}
	return windows
}

func panesOf(windows ...place) (panes []place) {
	for _, at := range windows {
		for _, at.pane = range at.window.Panes {
			panes = append(panes, at)
		}
	}
	return panes
}

// only returns the one place that fits. It fails if there are none, or several.
func only(places []place, fits func(place) bool) (found place, ok bool) {
	for _, at := range places {
		if fits(at) {
			if ok {
				return place{}, false
			}
			found, ok = at, true
		}
	}
	return found, ok
}

// placeOf finds a pane. One that has closed is in no window.
func (r *run) placeOf(p *mux.Pane) (place, bool) {
	at, open := only(panesOf(windowsOf(r.everySession()...)...), func(at place) bool { return at.pane == p })
	at.app, at.pane = r.call.App, p
	return at, open
}

// current is the place of a command with no target: the caller's pane, or else in the session last used.
func (r *run) current() (place, error) {
	sessions, p := r.sessions(), r.here
	if p == nil && r.call.Client != nil {
		p = r.call.Client.Viewer().Focused()
	} else if p == nil && r.socket == "" {
		p = r.call.App.Mux.Pane(r.call.Caller.Getenv("RAGTIME_SHELL_ID"))
	}
	if at, open := r.placeOf(p); open {
		return at, nil
	}
	if len(sessions) == 0 {
		return place{}, errors.New("there are no sessions")
	}
	return slices.MaxFunc(sessions, func(a, b place) int { return a.window.Selected - b.window.Selected }), nil
}

// level is what a command's target names.
type level string

const (
	sessionLevel level = "session"
	windowLevel  level = "window"
	paneLevel    level = "pane"
)

func onSession(f func(*run, place) error) func(*run) error { return targeting(sessionLevel, f) }
func onWindow(f func(*run, place) error) func(*run) error  { return targeting(windowLevel, f) }
func onPane(f func(*run, place) error) func(*run) error    { return targeting(paneLevel, f) }

func targeting(wanted level, f func(*run, place) error) func(*run) error {
	return func(r *run) error {
		at, err := r.find(r.Flag('t'), wanted)
		if err != nil {
			return err
		}
		return f(r, at)
	}
}

// find resolves a target, which in full is session:window.pane.
func (r *run) find(target string, wanted level) (place, error) {
	// At a key or the palette, a window's number is the one in the status bar, whatever session is on show.
	if number, colon := strings.CutPrefix(target, ":"); r.call.Client != nil && (colon || wanted == windowLevel) {
		if at, ok := only(windowsOf(r.everySession()...), func(at place) bool { return strconv.Itoa(at.window.Number) == number }); ok {
			return at, nil
		}
	}
	at, noCurrent := r.current()
	sessionWord, rest, hasColon := strings.Cut(target, ":")
	if !hasColon {
		sessionWord, rest = "", target
	}
	windowWord, paneWord, hasDot := strings.Cut(rest, ".")
	if target != "" && !hasColon && !hasDot {
		return r.findWord(at, target, wanted)
	}
	var ok bool
	if sessionWord != "" {
		if at, ok = r.findSession(sessionWord); !ok {
			return at, notFound(sessionLevel, sessionWord)
		}
	} else if noCurrent != nil && !strings.HasPrefix(windowWord, "@") {
		return at, noCurrent
	}
	if windowWord != "" && !hasColon {
		var err error
		if at, err = r.findWord(at, windowWord, windowLevel); err != nil {
			return at, err
		}
	} else if windowWord != "" {
		if at, ok = r.findWindow(at, windowWord); !ok {
			return at, notFound(windowLevel, windowWord)
		}
	}
	if paneWord != "" {
		if at, ok = r.findPane(at, paneWord); !ok {
			return at, notFound(paneLevel, paneWord)
		}
	}
	return at, nil
}

// findWord tries a word by itself as what is wanted, then as each larger thing, and last as the name of a Ragtime session.
func (r *run) findWord(from place, word string, wanted level) (place, error) {
	if wanted == paneLevel || word[0] == '%' {
		if at, ok := r.findPane(from, word); ok {
			return at, nil
		}
	}
	if wanted != sessionLevel || word[0] == '@' {
		if at, ok := r.findWindow(from, word); ok {
			return at, nil
		}
	}
	if at, ok := r.findSession(word); ok {
		return at, nil
	}
	if p := r.call.App.Mux.Pane(word); p != nil && wanted == paneLevel {
		if at, open := r.placeOf(p); open {
			return at, nil
		}
	}
	return place{}, notFound(wanted, word)
}

func notFound(what level, word string) error {
	return fmt.Errorf("can't find %s: %s", what, strings.TrimPrefix(word, "="))
}

func (r *run) findSession(word string) (place, bool) {
	if at, ok := only(r.everySession(), func(at place) bool { return at.session.id() == word }); ok {
		return at, true
	}
	return byName(r.sessions(), word, func(at place) string { return at.session.name })
}

func (r *run) findWindow(from place, word string) (place, bool) {
	if word[0] == '@' {
		return only(windowsOf(r.everySession()...), func(at place) bool { return at.windowID() == word })
	}
	windows := windowsOf(from)
	if len(windows) == 0 {
		return from, false
	}
	switch word {
	case "!", "{last}":
		if used := from.session.byUse(); len(used) > 1 && used[1].Selected > 0 {
			return from.inWindow(used[1]), true
		}
		return from, false
	case "^", "{start}":
		return windows[0], true
	case "$", "{end}":
		return windows[len(windows)-1], true
	}
	if step, ok := offset(word); ok {
		i, n := slices.IndexFunc(windows, func(at place) bool { return at.window.ID == from.window.ID }), len(windows)
		return windows[((i+step)%n+n)%n], true
	}
	if at, ok := only(windows, func(at place) bool { return at.windowIndex() == strings.TrimPrefix(word, "=") }); ok {
		return at, true
	}
	return byName(windows, word, func(at place) string { return at.window.Name })
}

func (r *run) findPane(from place, word string) (place, bool) {
	if word[0] == '%' {
		return only(panesOf(windowsOf(r.everySession()...)...), func(at place) bool { return at.paneID() == word })
	}
	if step, ok := offset(word); ok && from.pane != nil {
		from.pane = from.window.After(from.window.Focused, step)
		return from, true
	}
	if word == "!" || word == "{last}" {
		from.pane = from.window.Before
		return from, from.pane != nil
	}
	if x, y, ok := pointAt(strings.Trim(word, "{}"), from.window.Size); ok {
		return only(panesOf(from), func(at place) bool {
			tile := at.tile() // with the divider at its right
			return tile.X <= x && x <= tile.X+tile.W && tile.Y <= y && y < tile.Y+tile.H
		})
	}
	return only(panesOf(from), func(at place) bool { return strconv.Itoa(at.paneIndex()) == word })
}

// pointAt is the cell of a window that a target such as top or bottom-left means.
func pointAt(word string, size layout.Size) (x, y int, ok bool) {
	x, y = size.W/2, (size.H-1)/2
	for side := range strings.SplitSeq(word, "-") {
		switch side {
		case "left":
			x = 0
		case "right":
			x = size.W - 1
		case "top":
			y = 0
		case "bottom":
			y = size.H - 2
		default:
			return 0, 0, false
		}
	}
	return x, y, true
}

// offset reads a relative target, such as + or -2.
func offset(word string) (step int, ok bool) {
	switch word {
	case "+", "{next}":
		return 1, true
	case "-", "{previous}":
		return -1, true
	}
	n, err := strconv.ParseInt(word, 10, 16)
	return int(n), err == nil && strings.ContainsAny(word[:1], "+-")
}

// byName takes a whole name and, unless = comes before it, the start of one or a glob.
func byName(places []place, word string, name func(place) string) (place, bool) {
	word, exact := strings.CutPrefix(word, "=")
	if at, ok := only(places, func(at place) bool { return name(at) == word }); ok || exact {
		return at, ok
	}
	return only(places, func(at place) bool {
		matches, _ := path.Match(word, name(at))
		return matches || strings.HasPrefix(name(at), word)
	})
}

// findIndex resolves a target that may be a window yet to be: its session, and its index in the mux or 0 for any.
func (r *run) findIndex(target string) (at place, index int, err error) {
	colon := strings.IndexByte(target, ':') + 1
	if n, notNumber := strconv.ParseUint(target[colon:], 10, 12); notNumber == nil {
		if at, err = r.find(target[:colon], sessionLevel); err != nil {
			return at, 0, err
		}
		if index = int(n) + at.indexOffset(); index < 1 {
			err = errors.New("windows are counted from 1 here")
		}
		return at, index, err
	}
	if at, ok := r.findSession(target); ok && target != "" {
		return at, 0, nil
	}
	if at, err = r.find(target, windowLevel); err == nil && target[colon:] != "" {
		index = at.window.Index
	}
	return at, index, err
}
