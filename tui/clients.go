package tui

import (
	"errors"
	"slices"
	"sync"

	"ragtime/cmd/command"
	"ragtime/mux"
)

// Clients is what the clients of one server share. The zero value is ready to use.
type Clients struct {
	mu     sync.Mutex
	active []*client // the last one used comes last
	copied string
}

// Show brings a pane to the front of the client that was last used.
func (cs *Clients) Show(p *mux.Pane) error {
	c := cs.last()
	if c == nil {
		return errors.New("no terminal is attached; run rt in one")
	}
	c.CloseViews()
	return c.viewer.Show(p)
}

// Last returns the client that was last used, or nil.
func (cs *Clients) Last() command.Client {
	if c := cs.last(); c != nil {
		return c
	}
	return nil
}

func (cs *Clients) last() *client {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if len(cs.active) == 0 {
		return nil
	}
	return cs.active[len(cs.active)-1]
}

// used makes c the last client used, adding it if it is new.
func (cs *Clients) used(c *client) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if !c.ReadOnly {
		cs.active = append(cs.without(c), c)
	}
}

func (cs *Clients) leave(c *client) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.active = cs.without(c)
}

func (cs *Clients) without(c *client) []*client {
	return slices.DeleteFunc(cs.active, func(other *client) bool { return other == c })
}

func (cs *Clients) keep(text string) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.copied = text
}

func (cs *Clients) kept() string {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	return cs.copied
}
