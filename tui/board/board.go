// Package board shows any namespace of records, a column a directory.
package board

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"ragtime/cmd/app"
	"ragtime/cmd/work/task"
	"ragtime/tui/records"
	"ragtime/tui/view"
	"ragtime/tui/viewkeys"
)

// Board is the view.
type Board struct {
	app   *app.App
	host  view.Host
	shelf *records.Shelf

	across view.Scroll
	tops   map[string]int // the first card on show, by column
	spots  spots
}

// New returns the board of the namespace that a path is in, with the record at
// that path selected. With "" it is the board of tasks.
func New(a *app.App, host view.Host, path string) (*Board, error) {
	b := &Board{app: a, host: host}
	roots := b.roots()
	root, _, _ := strings.Cut(path, "/")
	if root == "" && len(roots) > 0 {
		root = roots[0]
	}
	if !slices.Contains(roots, root) {
		return nil, fmt.Errorf("no namespace %q holds records; these do: %s", root, strings.Join(roots, ", "))
	}
	b.show(root)
	b.shelf.FollowPath(path)
	return b, nil
}

// roots lists the namespaces: tasks first, then by name.
func (b *Board) roots() []string {
	var roots []string
	for _, ns := range records.Namespaces(b.app.Score) {
		roots = append(roots, ns.Root)
	}
	slices.Sort(roots)
	if i := slices.Index(roots, task.Root); i > 0 {
		roots = slices.Insert(slices.Delete(roots, i, i+1), 0, task.Root)
	}
	return roots
}

func (b *Board) show(root string) {
	b.shelf, b.across, b.tops = records.NewShelf(b.app.Score, root), view.Scroll{}, map[string]int{}
	b.shelf.Load()
}

func (b *Board) turn(step int) {
	if roots := b.roots(); len(roots) > 0 {
		b.show(roots[(max(slices.Index(roots, b.shelf.Root()), 0)+step+len(roots))%len(roots)])
	}
}

// Placement implements view.View.
func (*Board) Placement() view.Placement { return view.Full }

// Hints implements view.View.
func (b *Board) Hints() []view.Hint { return b.keys().Hints() }

func (b *Board) keys() view.Bindings {
	return slices.Concat(
		view.Motion(10, b.shelf.Step),
		records.Keys{App: b.app, Host: b.host, Shelf: b.shelf, View: "board"}.Bindings(),
		view.Bindings{
			view.Bind("h left", "", func() { b.shelf.Cross(-1) }).Explain("the column to the left"),
			view.Bind("l right", "", func() { b.shelf.Cross(1) }).Explain("the column to the right"),
			view.Bind("tab", "next namespace", func() { b.turn(1) }),
			view.Bind("shift+tab", "", func() { b.turn(-1) }),
			viewkeys.Sheet(b.host, b.keys),
		},
		b.shelf.Back(b.host, b),
	)
}

// Update implements view.View.
func (b *Board) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case view.Changed:
		if msg.Has(view.Records) {
			b.shelf.Load()
		}
	case tea.KeyPressMsg:
		b.keys().Press(msg)
	case tea.MouseWheelMsg:
		b.shelf.Step(view.Wheel(msg))
	case tea.MouseClickMsg:
		b.spots.click(msg)
	}
	return nil
}
