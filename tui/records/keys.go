package records

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"ragtime/cmd/app"
	"ragtime/cmd/work/task"
	"ragtime/score"
	"ragtime/tui/checklog"
	"ragtime/tui/details"
	"ragtime/tui/view"
)

// Tasks are the records that can be given to an agent, and belong to a project.
const (
	TaskRoot  = "tasks"
	taskTable = "tasks"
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
		if card.Task.CheckLog() != "" || card.Task.State == task.Checking {
			keys = append(keys, view.Bind("c", "check's log", func() { k.report(checklog.Show(k.App.Score, k.Host, card.ID)) }))
		}
		keys = append(keys, view.Bind("enter", "details", func() { k.showDetails(card.Key) }).Explain("its fields and history"))
		keys = append(keys, k.changes(card)...)
	}
	keys = append(keys,
		view.Bind("u", "undo", k.undo).Explain("undo your last change"),
		view.Bind("/", "filter", k.filter).Explain("show only what has a text in it"),
	)
	if k.Shelf.ns.Table == taskTable {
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
	if card.Table == taskTable {
		keys = append(keys, view.Bind("a", "give", func() { k.give(card) }).Explain("give it to an agent"))
		if card.Data["landing"] != nil || card.Data["landed"] != nil {
			keys = append(keys, view.Bind("v", "review", func() { k.report(k.Host.Run("review", "--", taskTable+"/"+card.ID)) }).Explain("review its work"))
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
	if err != nil {
		k.Host.Fail(err)
	}
	return err == nil
}

// shift moves a record among the directories of the root that it shows in.
func (k Keys) shift(card Card, step int) {
	here := k.Shelf.Columns[k.Shelf.column].dir
	ns, _ := Namespace(k.App.Score, here.Root)
	k.move(card, ns, step+slices.IndexFunc(ns.Dirs, func(d score.Dir) bool { return path.Join(ns.Root, d.Name) == here.Path }))
}

func (k Keys) move(card Card, ns score.Namespace, index int) {
	if index < 0 || index >= len(ns.Dirs) {
		k.Host.Flash(fmt.Sprintf("%s is already in %s", card.ID, k.Shelf.Columns[k.Shelf.column].Name))
		return
	}
	dir := task.Directory{Root: ns.Root, Path: path.Join(ns.Root, ns.Dirs[index].Name)}
	if to := filePath(dir, card.Key); to != card.Path {
		k.report(k.App.Score.Rename(Human, card.Path, to, true))
	}
}

func (k Keys) remove(card Card) {
	if k.report(k.App.Score.Remove(Human, card.Path)) {
		k.Host.Flash("deleted " + card.ID + "; u undoes")
	}
}

func (k Keys) undo() {
	entry, err := k.App.Score.Undo(Human, 0)
	if k.report(err) {
		k.Shelf.Follow(entry.Key)
		k.Host.Flash(fmt.Sprintf("undid %s of %s", entry.Op, entry.Key.ID))
	}
}

func (k Keys) filter() {
	k.Host.Prompt("filter", k.Shelf.Filtered(), func(text string) { k.Shelf.Filter(k.Host, text) })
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
