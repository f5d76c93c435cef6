// Package view is the contract between the UI's host and what it shows beside
// or over the panes. A view owns its state and its keys; the host only routes.
package view

import (
	"image"

	tea "charm.land/bubbletea/v2"

	"ragtime/mux"
	"ragtime/tui/theme"
)

// View is one Bubble Tea component. The host calls its methods one at a time.
type View interface {
	// Update takes one message. The view on top gets tea.KeyPressMsg and
	// tea.PasteMsg; the one under the pointer gets tea.MouseMsg, counted from
	// its own top left corner; every live view gets Changed and whatever a
	// returned command yields. The host draws again after each call.
	Update(msg tea.Msg) tea.Cmd
	// Render draws the view in at most width by height cells: lines joined by
	// "\n", with no escape sequences but SGR. The host blanks what is left.
	Render(width, height int) string
	// Hints lists the keys that apply now, the most useful first.
	Hints() []Hint
	// Placement says where the host puts the view.
	Placement() Placement
}

// Typist is a View that takes text, and so shows the terminal's cursor.
type Typist interface {
	// Cursor is the cursor's cell in the last Render; ok is false to hide it.
	Cursor() (x, y int, ok bool)
}

// Grower is a View at Line that may need more than one row.
type Grower interface {
	// Rows is how many it would like at that width.
	Rows(width int) int
}

// Closer is a View that outlives its turn with the keys.
type Closer interface {
	// Closed is called when the view leaves the stack, by whatever route.
	Closed()
}

// Framer is a View with a live pane in it, which the host draws.
type Framer interface {
	// Framed is the pane, or nil, and its cells in the last Render. With hasKeys it gets the cursor.
	Framed() (p *mux.Pane, inside image.Rectangle, hasKeys bool)
}

// Placement is a region of the screen.
type Placement int

const (
	// Full covers everything above the status bar.
	Full Placement = iota
	// Side is the sidebar's column.
	Side
	// Popup is centred over the rest, at the size that Render returns.
	Popup
	// Line takes the place of the status bar.
	Line
)

// Hint names a key and what it does, as in {"n", "new"}.
type Hint struct{ Key, Does string }

// Changed tells views to read their data again. One stands for any number of
// changes since the last.
type Changed uint8

const (
	// Records covers records, history, refusals and namespaces.
	Records Changed = 1 << iota
	// Sessions covers agents, their traces and the needs-you queue.
	Sessions
	// Setup covers rules, trust, the config and the mount.
	Setup
	// JobOutput covers the logs of jobs.
	JobOutput
	// Everything is what a view is told when it first appears.
	Everything = Records | Sessions | Setup | JobOutput
)

// Has reports whether any of topics changed.
func (c Changed) Has(topics Changed) bool { return c&topics != 0 }

// Host is what a view may ask of the client that shows it. Views call it from
// Update, from Render (Theme only) or from a dialog's callback. Calls
// take effect before they return, so the next key already finds the new view.
type Host interface {
	// Theme is the client's theme now. It changes with the config and the terminal.
	Theme() *theme.Theme
	// Push puts v on top, sends it Changed(Everything), and gives it the keys.
	Push(v View)
	// Close removes v. The keys go to the view under it, or back to the pane.
	Close(v View)
	// Flash shows a passing remark in the status bar.
	Flash(text string)
	// Fail shows why something was refused, until the next key. With nil it does nothing.
	Fail(err error)
	// ShowPane closes every view and focuses a session's pane.
	ShowPane(session string) error
	// Run starts a command of the table for this client, as in Run("trust"). It
	// returns only a mistake in the words; the host shows the outcome, and the
	// next key waits for it.
	Run(words ...string) error
	// Background runs work off the loop, where it must not touch a view, and then has the loop call what it returns.
	// Render may call it too.
	Background(work func() (then func()))
	// KeyFor is what runs a command of the table, as in "ctrl-b t", or "".
	KeyFor(command string) string
	// Cwd is the directory of the focused pane, or else of the client.
	Cwd() string
}
