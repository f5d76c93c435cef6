package backlog

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"strings"

	"ragtime/cmd/work/task"
	"ragtime/score"
	"ragtime/score/store"
)

// Import says where lists go.
type Import struct {
	Actor   score.Actor
	Dir     string // in the tree
	Project string // its root, or ""
	Again   bool   // add an item anew if its task has been deleted
	// Plan says what a plan is that has changed since it was imported: NewPlan, SamePlan, or "" if that is not known.
	Plan string
}

// The values of Import.Plan.
const (
	NewPlan  = "new"
	SamePlan = "same"
)

// importing is one run of an Import.
type importing struct {
	Import
	ledger
	ids   map[*Item]string // of each item's task, if it has one
	fresh map[*Item]*List  // the items whose tasks are yet to be made
	// renamed are the items that were imported under other names.
	renamed map[*Item]*List
}

// Run makes a task of each item that has not been imported before, or makes none. It returns the new ids.
func (im Import) Run(s *score.Score, lists ...*List) (added []string, err error) {
	linkTaskFiles(lists)
	roots, err := rootsOf(s, im.Project)
	if err != nil {
		return nil, err
	}
	err = s.Batch(im.Actor, func(b *score.Batch) error {
		run := importing{Import: im, ledger: ledger{b, roots}, ids: map[*Item]string{}, fresh: map[*Item]*List{}, renamed: map[*Item]*List{}}
		fresh, err := run.pickIDs(lists)
		for _, item := range fresh {
			if err == nil {
				added, err = append(added, run.ids[item]), run.create(item)
			}
		}
		for item, list := range run.renamed {
			if err == nil && added != nil { // an import that adds nothing changes nothing
				err = run.record(list, item, run.ids[item])
			}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return added, nil
}

func (run *importing) pickIDs(lists []*List) (fresh []*Item, err error) {
	listed := map[score.Key]bool{} // an issue may be in the file twice
	for _, list := range lists {
		for _, item := range list.Items {
			was, err := run.earlier(list, item)
			if err == nil && was.known && was.sum != list.sum {
				was, err = run.changed(list, item, was)
			}
			if err != nil {
				return nil, err
			}
			first := keysFor(run.Project, list, item.names[0])[0]
			if run.ids[item] = was.id; was.id != "" || was.known && !run.Again || listed[first] {
				continue
			}
			k, err := run.batch.KeyFor(run.Dir, cmp.Or(item.label, item.Title))
			if err != nil {
				return nil, err
			}
			run.ids[item], run.fresh[item], listed[first] = k.ID, list, true
			if fresh = append(fresh, item); len(fresh) > MaxItems {
				return nil, list.tooMany(item.Line)
			}
		}
	}
	return fresh, nil
}

// changed settles an item of a plan that has changed since. People write each new plan over the last, and also rearrange one.
func (run *importing) changed(list *List, item *Item, was past) (past, error) {
	const ask = "add --plan " + NewPlan + " if this is another plan, or else --plan " + SamePlan
	switch {
	case run.Plan == NewPlan:
		return past{}, nil
	case run.Plan == SamePlan:
		run.renamed[item] = list
	case was.title != "" && list.title != "" && was.title != list.title:
		return was, list.errorf(item.Line, "%.60q was imported when this file's title was %.60q: %s", item.Title, was.title, ask)
	case was.moved && was.sum == "": // format 2 read headings otherwise, so the file may be as it was
		list.remark(item.Line, "%.60q is skipped, since it was imported under another heading: add --plan %s if this is another plan", item.Title, NewPlan)
	case was.moved:
		return was, list.errorf(item.Line, "%.60q was imported with another number, heading or outer item: %s", item.Title, ask)
	}
	return was, nil
}

// create makes an item's needs first, or the rules would revise it as each one came.
func (run *importing) create(item *Item) error {
	list := run.fresh[item]
	if list == nil {
		return nil
	}
	delete(run.fresh, item)
	var needs []string
	has := map[string]bool{"": true}
	for _, need := range item.Needs {
		if err := run.create(need); err != nil {
			return err
		}
		if id := run.ids[need]; !has[id] {
			needs, has[id] = append(needs, id), true
		}
	}
	for _, label := range item.dependsOn {
		id, err := run.needOutside(list, item, label)
		if err != nil {
			return err
		}
		if !has[id] {
			needs, has[id] = append(needs, id), true
		}
	}
	fields := maps.Clone(item.Fields)
	fields["title"] = item.Title
	if run.Project != "" {
		fields["project"] = run.Project
	}
	if needs != nil {
		fields["needs"] = needs
	}
	data, err := store.Encode(fields)
	if err == nil {
		err = run.batch.Create(path.Join(run.Dir, run.ids[item]+".json"), data)
	}
	if err != nil {
		return list.errorf(item.Line, "%w", err)
	}
	if err := run.record(list, item, run.ids[item]); err != nil {
		return fmt.Errorf("cannot record the import: %w", err)
	}
	return nil
}

// needOutside returns the id of a dependency that is not in this import, but in an earlier one or else a later one.
// It returns "" if another project has that id.
func (run *importing) needOutside(list *List, item *Item, label string) (string, error) {
	was, err := run.earlier(list, &Item{names: []string{nameOfLabel(label)}})
	if err != nil || was.id != "" {
		return was.id, err
	}
	id := strings.Join(score.Words(label), "-")
	other, err := run.batch.Get(score.Key{Table: task.Table, ID: id})
	if other == nil {
		list.remark(item.Line, "this needs %.60s, which is not here: it is stuck until you import that, or change its needs with `rt task edit`", label)
	} else if other.Data.Text("project") != run.Project {
		list.remark(item.Line, "no need is made of %.60s, since the task with that id is not of this project", label)
		return "", nil
	}
	return id, err
}
