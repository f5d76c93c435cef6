// Package pager is a popup that scrolls through text.
package pager

import (
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"ragtime/tui/theme"
	"ragtime/tui/view"
)

const widest = 100

// Page is what a pager shows.
type Page interface {
	Title() string
	// Lines lays the text out for a width.
	Lines(t *theme.Theme, width int) []theme.Line
}

// Pager is the view. A view that embeds one pushes itself, and names itself in New.
type Pager struct {
	host   view.Host
	page   Page
	scroll view.Scroll
	height int

	// The layout is kept, since a long page costs more to wrap than to scroll.
	lines []theme.Line
	width int
	theme *theme.Theme
}

// New returns a pager on a page.
func New(host view.Host, page Page) *Pager { return &Pager{host: host, page: page} }

// Placement implements view.View.
func (*Pager) Placement() view.Placement { return view.Popup }

// Reflow makes the next Render ask the page for its lines again.
func (p *Pager) Reflow() { p.theme = nil }

// Handle scrolls, or runs the embedding view's keys.
func (p *Pager) Handle(msg tea.Msg, keys view.Bindings) {
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		slices.Concat(keys, view.Motion(p.height, p.scroll.Move)).Press(msg)
	case tea.MouseWheelMsg:
		p.scroll.Move(3 * view.Wheel(msg))
	}
}

// Render implements view.View.
func (p *Pager) Render(width, height int) string {
	t := p.host.Theme()
	width = min(width-min(width/10, 8), widest)
	if t != p.theme || width != p.width {
		p.lines, p.theme, p.width = p.page.Lines(t, width-4), t, width
	}
	p.height = height - 2
	from, to := p.scroll.Window(-1, len(p.lines), p.height)
	title := p.page.Title()
	if to-from < len(p.lines) {
		title = fmt.Sprintf("%s · lines %d-%d of %d", theme.Truncate(title, width/2), from+1, to, len(p.lines))
	}
	return theme.Render(theme.Clip(t.Frame(title, p.lines[from:to], width), width, height))
}
