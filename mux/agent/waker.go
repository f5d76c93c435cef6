package agent

import (
	"context"
)

// waker is a hook that the CLI keeps in the background, and that wakes the
// agent by ending with text. It leaves a draft as it is.
type waker struct {
	ready  chan struct{}
	text   string // empty if a newer waker took its place
	flight *flight
}

func (w *waker) hand(text string, f *flight) {
	w.text, w.flight = text, f
	close(w.ready)
}

// AwaitMail blocks until the caller's agent is idle and has mail, and passes
// that to say. It returns without calling say if the caller is not needed.
func (r *Registry) AwaitMail(ctx context.Context, call HookCall, say Speaker) error {
	kind, k, err := r.decode(call)
	if err != nil {
		return err
	}
	s, a, own := r.identify(call.Peer, kind, k)
	if !own || a.headless {
		return nil
	}
	w := &waker{ready: make(chan struct{})}
	r.update(func() {
		if a.waker != nil {
			a.waker.hand("", nil)
		}
		a.waker = w
	})
	a.poke()
	select {
	case <-w.ready:
	case <-ctx.Done():
	case <-a.done:
	}
	r.update(func() {
		if a.waker == w {
			a.waker = nil
		}
	})
	if w.flight == nil {
		return nil
	}
	if err = ctx.Err(); err == nil {
		err = say([]byte(w.text+"\n"), true)
	}
	if err != nil {
		r.options.Log.Warn("an agent was not woken", "session", s.Name, "error", err)
		r.abandon(a, w.flight)
	}
	return nil
}
