package records

import (
	"cmp"
	"errors"
	"path"
	"strings"

	"ragtime/cmd/app"
	"ragtime/cmd/repo/project"
	"ragtime/cmd/work/task"
	"ragtime/score"
	"ragtime/score/store"
	"ragtime/tui/dialog"
	"ragtime/tui/picker"
)

// entrance is the directory that new records go to: the first that is writable.
func (s *Shelf) entrance() (score.Dir, bool) {
	for _, dir := range s.ns.Dirs {
		if dir.Writable {
			return dir, true
		}
	}
	return score.Dir{}, false
}

func (k Keys) project() string { return project.Of(k.App.Home, k.Host.Cwd()) }

func (k Keys) create() {
	if k.Shelf.ns.DynKey == nil {
		k.askTitle("", "")
		return
	}
	var choices []picker.Choice
	for _, scope := range scopes(k.App.Score, k.Shelf.ns) {
		choices = append(choices, picker.Choice{Name: scope})
	}
	if len(choices) == 0 {
		k.Host.Fail(errors.New(k.Shelf.root + "/ has no directory to write to yet"))
		return
	}
	picker.Show(k.Host, "New in "+k.Shelf.root, choices, func(scope string) { k.askTitle(scope, "") })
}

// askTitle comes back with the title if it is refused, so nothing typed is lost.
func (k Keys) askTitle(scope, initial string) {
	label := "new"
	if k.Shelf.ns.Table == task.Table {
		label = "new task"
	}
	dialog.Prompt(k.Host, label, initial, func(title string) {
		if title = strings.TrimSpace(title); title == "" {
			return
		}
		if err := k.add(scope, title); err != nil {
			k.askTitle(scope, title)
			k.Host.Fail(err)
		}
	})
}

func (k Keys) add(scope, title string) error {
	ns := k.Shelf.ns
	dir, ok := k.Shelf.entrance()
	if !ok {
		return errors.New(k.Shelf.root + "/ no longer has a writable directory")
	}
	fields := score.Object{cmp.Or(ns.TextField, "title"): title}
	if root := k.project(); root != "" && ns.Table == task.Table {
		fields["project"] = root
	}
	body, err := store.Encode(fields)
	if err != nil {
		return err
	}
	ref, err := k.App.Score.CreateTitled(app.AtUI, path.Join(ns.Root, scope, dir.Name), title, body)
	if err != nil {
		return err
	}
	k.Shelf.search = nil
	k.Shelf.Follow(ref)
	return nil
}
