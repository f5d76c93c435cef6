package tmux

import (
	"errors"
	"slices"
	"sync"
)

// channel is a name that scripts wait for and signal.
type channel struct{ socket, name string }

// channels keeps a signal that nobody was waiting for, for the next who does.
var channels = struct {
	sync.Mutex
	waiting   map[channel][]chan struct{}
	signalled map[channel]bool
}{waiting: map[channel][]chan struct{}{}, signalled: map[channel]bool{}}

func waitFor(r *run) error {
	if len(r.Args) == 0 {
		return errors.New("wait-for needs a channel's name")
	}
	c := channel{r.socket, r.Args[0]}
	switch {
	case r.Has('S'):
		c.signal()
		return nil
	case r.call.Client != nil:
		return errors.New("wait-for waits only in a shell")
	}
	woken, leave := c.join()
	defer leave()
	select {
	case <-woken:
		return nil
	case <-r.call.Context.Done():
		return r.call.Context.Err()
	}
}

func (c channel) signal() {
	channels.Lock()
	defer channels.Unlock()
	if len(channels.waiting[c]) == 0 {
		channels.signalled[c] = true
	}
	for _, woken := range channels.waiting[c] {
		close(woken)
	}
	delete(channels.waiting, c)
}

func (c channel) join() (woken chan struct{}, leave func()) {
	channels.Lock()
	defer channels.Unlock()
	if woken = make(chan struct{}); channels.signalled[c] {
		delete(channels.signalled, c)
		close(woken)
	} else {
		channels.waiting[c] = append(channels.waiting[c], woken)
	}
	return woken, func() {
		channels.Lock()
		defer channels.Unlock()
		channels.waiting[c] = slices.DeleteFunc(channels.waiting[c], func(other chan struct{}) bool { return other == woken })
		if len(channels.waiting[c]) == 0 {
			delete(channels.waiting, c)
		}
	}
}
