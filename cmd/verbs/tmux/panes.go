package tmux

import (
	"cmp"
	"fmt"
	"strconv"

	"ragtime/mux"
	"ragtime/term"
)

// side is where -h, -v and -b put a pane.
func (r *run) side() string {
	if r.Has('h') {
		return cmp.Or(r.first("b", "left"), "right")
	}
	return cmp.Or(r.first("b", "up"), "down")
}

// cut is the table's flags for -l, -p and -f.
func (r *run) cut() []string {
	words := []string{"--full=" + strconv.FormatBool(r.Has('f'))}
	if size := r.first("lp", r.Flag('l'), r.Flag('p')+"%"); size != "" {
		words = append(words, "--size", size)
	}
	return words
}

func splitWindow(r *run, at place) error {
	p, err := r.spawn(at, append([]string{"pane", "split", "--pane", at.pane.ID(), r.side()}, r.cut()...)...)
	if err != nil {
		return err
	}
	if !r.Has('d') {
		r.here = p
		_ = r.on(p, "pane", "focus", "this") // its command may have ended already
	}
	return r.report(p)
}

func respawnPane(r *run, at place) error {
	info := at.pane.Info()
	if info.State == mux.Running && !r.Has('k') {
		return fmt.Errorf("respawn pane failed: pane %s:%s.%d still active", at.session.name, at.windowIndex(), at.paneIndex())
	}
	words := []string{"pane", "respawn", "--pane", info.ID}
	// A pane that was given a title, as a teammate's is, becomes the session of that name.
	if other := r.call.App.Mux.Pane(info.GivenLabel); !info.Named() && mux.CheckName(info.GivenLabel) == nil && (other == nil || other.Info().Closed) {
		words = append(words, "--name", info.GivenLabel)
	}
	_, err := r.spawn(at, words...)
	return err
}

func killPane(r *run, at place) error {
	for _, p := range at.window.Panes {
		if (p == at.pane) == r.Has('a') { // -a is all but the target
			continue
		}
		if err := r.on(p, "pane", "close"); err != nil {
			return err
		}
	}
	return nil
}

func selectPane(r *run, at place) error {
	if r.Has('T') {
		title, err := at.expand(r.Flag('T'))
		if err != nil {
			return err
		}
		return r.on(at.pane, "pane", "rename", "--", title)
	}
	err := r.on(at.pane, "pane", "focus", cmp.Or(r.first("LRUDl", "left", "right", "up", "down", "last"), "this"))
	if window, closed := r.call.App.Mux.WindowOf(at.pane); closed == nil {
		r.here = window.Focused
	}
	return err
}

func resizePane(r *run, at place) error {
	if r.Has('Z') {
		return r.on(at.pane, "pane", "zoom")
	}
	words := []string{"pane", "resize"}
	if r.Has('x') {
		words = append(words, "--width", r.Flag('x'))
	}
	if r.Has('y') {
		words = append(words, "--height", r.Flag('y'))
	}
	if direction := r.first("LRUD", "left", "right", "up", "down"); direction != "" {
		words = append(words, direction, "--cells", append(r.Args, "1")[0])
	}
	return r.on(at.pane, words...)
}

func swapPane(r *run, to place) error {
	from, err := r.find(r.Flag('s'), paneLevel)
	if err != nil {
		return err
	}
	if step, _ := offset(r.first("DU", "+", "-")); step != 0 {
		from.pane = to.window.After(to.pane, step)
	}
	switch err := r.on(to.pane, "pane", "swap", from.pane.ID()); {
	case err != nil:
		return err
	case !r.Has('d'):
		return cmp.Or(r.on(from.pane, "pane", "focus", "this"), r.on(to.pane, "pane", "focus", "this"))
	case to.window.Focused == to.pane:
		return r.on(from.pane, "pane", "focus", "this")
	}
	return nil
}

func breakPane(r *run) error {
	at, err := r.find(r.Flag('s'), paneLevel)
	if err != nil {
		return err
	}
	if err := r.on(at.pane, "pane", "break"); err != nil {
		return err
	}
	return cmp.Or(r.on(at.pane, "window", "rename", "--", r.Flag('n')), r.arrive(at.pane))
}

func joinPane(r *run, to place) error {
	from, err := r.find(r.Flag('s'), paneLevel)
	if err != nil {
		return err
	}
	if err := r.on(from.pane, append([]string{"pane", "join", to.pane.ID(), "--side", r.side()}, r.cut()...)...); err != nil {
		return err
	}
	return r.arrive(from.pane)
}

func capturePane(r *run, at place) (err error) {
	var text []byte
	at.pane.Read(func(e term.Emulator) {
		first, top := e.Lines()
		_, rows := e.Size()
		last := top + rows - 1
		// A line is counted from the top of the screen, and - is as far as there are any.
		line := func(word string, usual, furthest int) int {
			n, notNumber := strconv.ParseInt(word, 10, 32)
			switch {
			case word == "":
				return usual
			case word == "-":
				return furthest
			case notNumber != nil:
				err = fmt.Errorf("capture-pane: %q is not a line's number", word)
			}
			return min(max(top+int(n), first), last)
		}
		from, to := line(r.Flag('S'), top, first), line(r.Flag('E'), last, last)
		for n := min(from, to); n <= max(from, to); n++ {
			var wrapped bool
			if text, wrapped = term.AppendLine(text, e, n, r.Has('e'), r.Has('J')); !r.Has('J') || !wrapped || n == max(from, to) {
				text = append(text, '\n')
			}
		}
	})
	if err != nil {
		return err
	} else if !r.Has('p') {
		return r.store(string(text))
	}
	_, err = r.call.Stdout.Write(text)
	return err
}

func listPanes(r *run) error {
	const format = "#{pane_index}: [#{pane_width}x#{pane_height}] #{pane_id}#{?pane_active, (active),}#{?pane_dead, (dead),}"
	at, err := r.find(r.Flag('t'), level(cmp.Or(r.first("s", string(sessionLevel)), string(windowLevel))))
	switch {
	case err != nil:
		return err
	case r.Has('a'):
		return r.list(panesOf(windowsOf(r.sessions()...)...), "#{session_name}:#{window_index}."+format)
	case r.Has('s'):
		return r.list(panesOf(windowsOf(at)...), "#{window_index}."+format)
	}
	return r.list(panesOf(at), format)
}
