package records

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"ragtime/cmd/app"
	"ragtime/cmd/work"
	"ragtime/cmd/work/task"
	"ragtime/score"
	"ragtime/tui/checklog"
	"ragtime/tui/details"
	"ragtime/tui/dialog"
	"ragtime/tui/theme"
	"ragtime/tui/view"
	"ragtime/tui/viewkeys"
)

// Keys acts on a shelf's selection. Every change is a file operation on the
// Score, so it meets the same rules as mv.
type Keys struct {
	App   *app.App
	Host  view.Host
	Shelf *Shelf
	// View names the view to come back to after the editor.
	View string
}

// Bindings are the record keys that apply now, without those that move the selection.
func (k Keys) Bindings() view.Bindings {
	var keys view.Bindings
	card, selected := k.Shelf.Selected()
	if selected {
		keys = k.moves(card)
	}
	if _, ok := k.Shelf.entrance(); ok {
		keys = append(keys, view.Bind("n", "new", k.create))
	}
	if selected {
		keys = append(keys, checklog.Key(k.App, k.Host, card.Task)...)
		keys = append(keys, view.Bind("enter", "details", func() { k.showDetails(card.Key) }).Explain("its fields and history"))
		owner, _ := k.App.Agents.Get(cmp.Or(card.Task.OwnerID, card.Scope))
		keys = slices.Concat(keys, k.changes(card), viewkeys.Pane(k.Host, owner))
	}
	keys = append(keys,
		view.Bind("u", "undo", k.undo).Explain("undo your last change"),
		view.Bind("/", "search", k.filter).Explain("show only what has a text in it"),
	)
	if k.Shelf.ns.Table == task.Table {
		keys = append(keys, k.projectKey())
	}
	return keys
}

func (k Keys) moves(card Card) view.Bindings {
	count := len(k.Shelf.ns.Dirs)
	if count < 2 {
		return nil
	}
	var names []string
	for _, dir := range k.Shelf.ns.Dirs {
		names = append(names, dir.Name)
	}
	return view.Bindings{
		{Keys: "<", Do: func(string) { k.shift(card, -1) }},
		{Keys: ">", Hint: view.Hint{Key: "< >", Does: "move"}, Help: "move it one state back or on", Do: func(string) { k.shift(card, 1) }},
		{
			Keys: "1 2 3 4 5 6 7 8 9"[:2*min(count, 9)-1],
			Hint: view.Hint{Key: fmt.Sprintf("1-%d", min(count, 9)), Does: "state"},
			Help: "move it to " + strings.Join(names[:min(count, 9)], ", "),
			Do: func(digit string) {
				number, _ := strconv.Atoi(digit) // it is one of Keys
				k.move(card, k.Shelf.ns, number-1)
			},
		},
	}
}

func (k Keys) changes(card Card) view.Bindings {
	edit := func() { k.report(k.Host.Run("edit", "--back", k.View, "--", card.Path)) }
	keys := view.Bindings{view.Bind("e", "edit", edit).Explain("edit it in $EDITOR")}
	if card.Table == task.Table {
		keys = append(keys, view.Bind("a", "give", func() { k.give(card) }).Explain("give it to an agent"))
		if card.Data["landing"] != nil || card.Data["landed"] != nil {
			keys = append(keys, view.Bind("v", "review", func() { k.report(k.Host.Run("review", "--", work.OfTask+card.ID)) }).Explain("review its work"))
		}
	}
	return append(keys, view.Bind("x", "delete", func() { k.remove(card) }))
}

// showDetails keeps the record's keys at hand, for as long as it is the selected one.
func (k Keys) showDetails(ref score.Key) {
	details.Show(k.App.Score, k.Host, ref, func() view.Bindings {
		undo := view.Bindings{view.Bind("u", "undo", k.undo)}
		if card, ok := k.Shelf.Selected(); ok && card.Key == ref {
			return slices.Concat(k.moves(card), k.changes(card), undo)
		}
		return undo
	})
}

// report shows a refusal, or else the change, before the next key is read.
func (k Keys) report(err error) (done bool) {
	k.Shelf.Load()
	k.Host.Fail(err)
	return err == nil
}

// shift moves a record among the directories of the root that it shows in.
func (k Keys) shift(card Card, step int) {
	here := k.Shelf.Columns[k.Shelf.column].dir
	ns := Namespace(k.App.Score, here.Root)
	k.move(card, ns, step+slices.IndexFunc(ns.Dirs, func(d score.Dir) bool { return path.Join(ns.Root, d.Name) == here.Path }))
}

func (k Keys) move(card Card, ns score.Namespace, index int) {
	if index < 0 || index >= len(ns.Dirs) {
		k.Host.Flash(fmt.Sprintf("it is already in %s", k.Shelf.Columns[k.Shelf.column].Name))
		return
	}
	dir := task.Directory{Root: ns.Root, Path: path.Join(ns.Root, ns.Dirs[index].Name)}
	to := filePath(dir, card.Key)
	move := func() { k.report(k.App.Score.Rename(app.AtUI, card.Path, to, true)) }
	switch state := ns.Dirs[index].Filter["state"]; {
	case to == card.Path:
	case card.Task.Landing != nil && (state == task.Done || state == task.Queued):
		dialog.Confirm(k.Host, "land the work of "+theme.Truncate(card.Title, 30)+", unread and for good?", move)
	default:
		move()
	}
}

func (k Keys) remove(card Card) {
	if k.report(k.App.Score.Remove(app.AtUI, card.Path)) {
		k.Host.Flash("deleted " + theme.Truncate(card.Title, 30) + "; u undoes")
	}
}

func (k Keys) undo() {
	entry, err := k.App.Score.Undo(app.AtUI, 0)
	if k.report(err) {
		k.Shelf.Follow(entry.Key)
		k.Host.Flash(fmt.Sprintf("undid %s of %s", entry.Op, theme.Truncate(cmp.Or(entry.After.Text("title"), entry.Before.Text("title"), entry.Key.ID), 30)))
	}
}

func (k Keys) filter() {
	dialog.Prompt(k.Host, "search", k.Shelf.Filtered(), func(text string) { k.Shelf.Filter(k.Host, text) })
}

func (k Keys) projectKey() view.Binding {
	if k.Shelf.Project() != "" {
		return view.Bind("p", "all projects", func() { k.Shelf.KeepTo("") })
	}
	return view.Bind("p", "this project", func() {
		root := k.project()
		if root == "" {
			k.Host.Fail(errors.New("this pane is in no project: that is a git repository, or a folder with .ragtime/ in it"))
		}
		k.Shelf.KeepTo(root)
	}).Explain("keep to the focused pane's project")
}
