package command

import (
	"errors"

	"ragtime/mux"
	"ragtime/mux/layout"
)

// Screen returns the client that the call comes from or, for a call from a shell, the one that was last used.
func (c *Call) Screen() (Client, error) {
	client := c.Client
	if client == nil && c.LastClient != nil {
		client = c.LastClient()
	}
	if client == nil {
		return nil, errors.New("no terminal is attached; run rt in one")
	}
	return client, nil
}

// Viewer is that of the Screen. With no terminal attached, it says where the next will start.
func (c *Call) Viewer() *mux.Viewer {
	if c.Client != nil {
		return c.Client.Viewer()
	}
	return c.App.Mux.Front()
}

// Client is the attached terminal that a UI command acts on. Its methods may be called from any goroutine except
// a view's Update, and take effect before they return, so the next key goes to whatever they opened.
type Client interface {
	Dialogs
	Views
	Keyboard

	// Viewer is the client's place among the windows.
	Viewer() *mux.Viewer
	// Env is that of the rt that attached.
	Env() []string
	// Detach ends this client and leaves the panes running.
	Detach()
}

// Dialogs talk to the user on the status bar's row.
type Dialogs interface {
	// Flash shows one line for a few seconds. A command's error is shown in the same place.
	Flash(text string)
	// Prompt asks for one line and returns at once. Enter calls done, whose error is shown; Esc does not.
	Prompt(label, initial string, done func(answer string) error)
	// Confirm asks a question and returns at once. The key y calls yes, whose error is shown.
	Confirm(question string, yes func() error)
}

// Views shows what is not a pane.
type Views interface {
	// Open shows the named view and gives it the keys. What arg means is up to the view.
	Open(view, arg string) error
	// Popup starts a pane in a box over the rest, and gives it every key until it closes.
	Popup(spec mux.Spec, title string, width, height layout.Length) (*mux.Pane, error)
	// CloseViews gives the keys back to the focused pane.
	CloseViews()
	// ToggleSidebar hides or shows the sidebar, for this client only.
	ToggleSidebar()
	// Redraw paints the whole screen again.
	Redraw()
}

// Keyboard acts on the focused pane as the user's keys would.
type Keyboard interface {
	// SendPrefix types the prefix key.
	SendPrefix() error
	// CopyMode freezes the pane's text and history for scrolling, searching and selecting.
	CopyMode(pagesBack int) error
	// Paste pastes what was last copied.
	Paste() error
}
