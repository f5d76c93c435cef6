package tmux

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"ragtime/mux"
	"ragtime/mux/layout"
	"ragtime/term"
)

// naming makes it one step to find a session's name free and to take it.
var naming sync.Mutex

func newSession(r *run) error {
	at, made, err := r.makeSession()
	switch {
	case err != nil:
		return err
	case made:
		_ = r.selectWindowOf(at.pane) // its command may have ended already
		if r.Has('P') {
			err = r.print(at, "#{session_name}:")
		}
	}
	if r.here = at.pane; r.Has('d') || err != nil {
		return err
	}
	return attach(r, at)
}

func (r *run) makeSession() (at place, made bool, err error) {
	naming.Lock()
	defer naming.Unlock()
	name := sessionName(r.Flag('s'))
	for n := 0; name == ""; n++ {
		if _, taken := r.findSession(fmt.Sprint("=", n)); !taken {
			name = strconv.Itoa(n)
		}
	}
	if at, taken := r.findSession("=" + name); taken && r.Has('A') {
		return at, false, nil
	} else if taken || name == ownSession {
		return at, false, fmt.Errorf("duplicate session: %s", name)
	}
	from, _ := r.current()
	size := cmp.Or(r.Flag('x'), "80") + "x" + cmp.Or(r.Flag('y'), "24")
	p, err := r.spawn(from, "window", "new", "--workspace", r.workspace(name), "--title", r.Flag('n'), "--size", size)
	if err != nil {
		return at, false, err
	}
	at, _ = r.placeOf(p)
	return at, true, nil
}

// sessionName has none of the signs that divide a target.
func sessionName(given string) string {
	return strings.NewReplacer(".", "_", ":", "_").Replace(term.SafeLine(given))
}

func renameSession(r *run, at place) error {
	naming.Lock()
	defer naming.Unlock()
	name := sessionName(strings.Join(r.Args, ""))
	if _, taken := r.findSession("=" + name); name == "" {
		return errors.New("rename-session needs a name")
	} else if (taken || name == ownSession) && name != at.session.name {
		return fmt.Errorf("duplicate session: %s", name)
	}
	return r.on(at.pane, "window", "rename-workspace", "--", r.workspace(name))
}

func attach(r *run, at place) error {
	r.attachTo, r.here = at.pane, at.pane
	return nil
}

func killSession(r *run, at place) error {
	if at.session.workspace == "" {
		return errors.New("the session ragtime has your own windows and agents; `rt stop` ends those")
	}
	return r.kill(at)
}

func killServer(r *run) error {
	if r.socket == "" {
		return errors.New("kill-server needs -L or -S, and ends that socket's sessions; `rt stop` ends everything")
	}
	if _, err := r.current(); err != nil {
		return err
	}
	return r.kill(r.sessions()...)
}

func (r *run) kill(sessions ...place) error {
	words := []string{"sh", "kill"}
	for _, at := range panesOf(windowsOf(sessions...)...) {
		words = append(words, at.pane.ID())
	}
	_, err := r.output(words...)
	return err
}

func newWindow(r *run) error {
	at, index, err := r.findIndex(r.Flag('t'))
	if err != nil {
		return err
	}
	if slices.ContainsFunc(at.session.windows, func(w mux.Window) bool { return w.Index == index }) {
		return fmt.Errorf("create window failed: index %d in use", index-at.indexOffset())
	}
	size := fmt.Sprintf("%dx%d", max(at.window.Size.W, 2), max(at.window.Size.H-1, 2))
	p, err := r.spawn(at, "window", "new", "--workspace", at.session.workspace, "--title", r.Flag('n'), "--size", size, "--index", strconv.Itoa(index))
	if err != nil {
		return err
	}
	return r.arrive(p)
}

func renameWindow(r *run, at place) error {
	if len(r.Args) == 0 {
		return errors.New("rename-window needs a name")
	}
	name, err := at.expand(r.Args[0])
	if err != nil {
		return err
	}
	return r.on(at.pane, "window", "rename", "--", name)
}

func selectWindow(r *run, at place) error {
	if word := r.first("lnp", "!", "+", "-"); word != "" {
		var ok bool
		if at, ok = r.findWindow(at, word); !ok {
			return errors.New("no last window")
		}
	}
	return r.selectWindowOf(at.window.Focused)
}

func moveWindow(r *run) error {
	from, err := r.find(r.Flag('s'), windowLevel)
	to, index, err2 := r.findIndex(r.Flag('t'))
	switch err = cmp.Or(err, err2); {
	case err != nil:
		return err
	case from.session.workspace != "" || to.session.workspace != "" || index == 0:
		return errors.New("move-window is supported only to an index, within the session ragtime")
	case slices.ContainsFunc(r.call.App.Mux.Windows(), func(w mux.Window) bool { return w.Number == index }):
		return fmt.Errorf("index in use: %d", index)
	}
	return r.on(from.pane, "window", "move", strconv.Itoa(index))
}

func swapWindow(r *run, to place) error {
	from, err := r.find(r.Flag('s'), windowLevel)
	if err != nil {
		return err
	}
	if from.session.workspace != to.session.workspace {
		return errors.New("swap-window between sessions is not supported")
	}
	switch err := r.on(from.pane, "window", "move", strconv.Itoa(to.window.Number)); {
	case err != nil:
		return err
	case r.Has('d') || to.isNth(0): // without -d, it is the index that stays current
		return r.selectWindowOf(from.window.Focused)
	case from.isNth(0):
		return r.selectWindowOf(to.window.Focused)
	}
	return nil
}

func rotateWindow(r *run, at place) error {
	return r.on(at.pane, "window", "rotate", cmp.Or(r.first("D", "next"), "previous"))
}

func selectLayout(r *run, at place) error {
	if r.Has('n') {
		return r.on(at.pane, "window", "layout")
	}
	name := strings.Join(r.Args, "")
	presets := slices.DeleteFunc(layout.Presets(), func(p layout.Preset) bool { return !strings.HasPrefix(string(p), name) })
	if len(presets) != 1 {
		return fmt.Errorf("the layout %q is not supported; give one of %v", name, layout.Presets())
	}
	return r.on(at.pane, "window", "layout", string(presets[0]))
}

func listSessions(r *run) error {
	if _, err := r.current(); err != nil {
		return err
	}
	return r.list(r.sessions(), "#{session_name}: #{session_windows} windows#{?session_attached, (attached),}")
}

func listWindows(r *run) error {
	const format = "#{window_index}: #{window_name}#{window_flags} (#{window_panes} panes) [#{window_width}x#{window_height}]"
	at, err := r.find(r.Flag('t'), sessionLevel)
	switch {
	case err != nil:
		return err
	case r.Has('a'):
		return r.list(windowsOf(r.sessions()...), "#{session_name}:"+format)
	}
	return r.list(windowsOf(at), format+" #{window_id}#{?window_active, (active),}")
}

func (r *run) list(places []place, format string) error {
	for _, at := range places {
		if err := r.print(at, format); err != nil {
			return err
		}
	}
	return nil
}
