package mux

import (
	"cmp"
	"fmt"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"ragtime/term"
)

// Label is what a pane is called on the screen: the label or the name that the user gave it,
// or else, as in tmux, what runs in it.
func (i Info) Label() string {
	name := strings.TrimSuffix(i.Name, "-"+i.ID)
	if !i.Named() && isShell(i.Command[:1]) {
		name = cmp.Or(i.Job, name)
	}
	return cmp.Or(i.GivenLabel, name)
}

// Named reports whether the pane's name was chosen, and not made from its command and its id.
func (i Info) Named() bool { return !strings.HasSuffix(i.Name, "-"+i.ID) }

// SetLabel changes what the pane is called on the screen, and not the name that addresses it. "" undoes that.
func (p *Pane) SetLabel(label string) error {
	label, err := cleanLabel(label)
	if err == nil {
		p.mux.rearrange(func() { p.editInfo(func(i *Info) { i.GivenLabel = label }) })
	}
	return err
}

func cleanLabel(label string) (string, error) {
	label = strings.TrimSpace(term.SafeLine(label))
	if utf8.RuneCountInString(label) > maxNameLength {
		return "", fmt.Errorf("a name can have at most %d characters", maxNameLength)
	}
	return label, nil
}

// title is the last title that a pane's terminal was given, and the job that had the terminal then.
// It outlives a job only if the pane's own command set it, as a shell does at its prompt.
type title struct {
	text string
	job  int
}

func (t *title) update(text string, job, command int) (shown string) {
	if text != t.text {
		*t = title{text, job}
	}
	if t.job == job || t.job == command {
		return t.text
	}
	return ""
}

// marks is what a pane has done since its window was last on show.
type marks struct{ hidden, activity, bell atomic.Bool }

func (k *marks) setHidden(hidden bool) {
	if k.hidden.Store(hidden); !hidden {
		k.activity.Store(false)
		k.bell.Store(false)
	}
}

// raise sets one of the pane's marks. Only the first time costs anything.
func (p *Pane) raise(which *atomic.Bool) {
	if p.marks.hidden.Load() && which.CompareAndSwap(false, true) {
		p.mux.emit(Event{Kind: Marked, Pane: p})
	}
}
