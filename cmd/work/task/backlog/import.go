package backlog

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path"

	"ragtime/cmd/work/task"
	"ragtime/score"
	"ragtime/score/store"
)

// importedTable has a record for each name of each item that was imported. It is apart from the
// tasks because they are retitled, rewritten and cleared out.
const importedTable = "tasks_imported"

// Import says where a list goes.
type Import struct {
	Actor   score.Actor
	Dir     string // in the tree
	Project string // its root, or ""
	File    string // the list's full path, or "" if it has none
	Again   bool   // add an item anew if its task has been deleted
}

// Run makes a task of each item that has not been imported before, or makes none. It returns the new ids.
func (im Import) Run(s *score.Score, list *List) (added []string, err error) {
	err = s.Batch(im.Actor, func(b *score.Batch) error {
		ids, fresh, err := im.pickIDs(b, list)
		if err != nil {
			return err
		}
		// An item's parts go first, or the rules would revise it as each one came.
		made := map[*Item]bool{}
		var create func(*Item) error
		create = func(item *Item) error {
			if made[item] {
				return nil
			}
			made[item] = true
			for _, part := range item.Parts {
				if err := create(part); err != nil {
					return err
				}
			}
			if !fresh[item] {
				return nil
			}
			if err := im.create(b, item, ids); err != nil {
				return list.errorf(item.Line, "%w", err)
			}
			return nil
		}
		for _, item := range list.Items {
			if err := create(item); err != nil {
				return err
			}
			if fresh[item] {
				added = append(added, ids[item])
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return added, nil
}

// pickIDs returns the id of each item's task, if it has one, and which of those are yet to be made.
func (im Import) pickIDs(b *score.Batch, list *List) (ids map[*Item]string, fresh map[*Item]bool, err error) {
	ids, fresh = map[*Item]string{}, map[*Item]bool{}
	listed := map[score.Key]bool{} // an issue may be in the file twice
	for _, item := range list.Items {
		keys := im.keys(item)
		known, id, err := im.earlier(b, keys)
		if err != nil {
			return nil, nil, err
		}
		if ids[item] = id; known || listed[keys[0]] {
			continue
		}
		k, err := b.KeyFor(im.Dir, item.Title)
		if err != nil {
			return nil, nil, err
		}
		ids[item], fresh[item], listed[keys[0]] = k.ID, true, true
	}
	return ids, fresh, nil
}

func (im Import) keys(item *Item) (keys []score.Key) {
	key := func(file, name string) score.Key {
		sum := sha256.Sum256([]byte(im.Project + "\x00" + file + "\x00" + name))
		return score.Key{Table: importedTable, ID: fmt.Sprintf("%x", sum[:12])}
	}
	for _, name := range item.names {
		keys = append(keys, key("", name))
	}
	if item.nameInFile != "" && im.File != "" {
		keys = append(keys, key(im.File, item.nameInFile))
	}
	return keys
}

// earlier reports whether an item is to be skipped, and the id of its task if that is still there.
func (im Import) earlier(b *score.Batch, keys []score.Key) (known bool, id string, err error) {
	for _, k := range keys {
		note, err := b.Get(k)
		if err != nil {
			return false, "", err
		}
		if note == nil {
			continue
		}
		made, err := b.Get(score.Key{Table: task.Table, ID: note.Data.Text("task")})
		if err != nil || made != nil {
			return true, note.Data.Text("task"), err
		}
		known = !im.Again
	}
	return known, "", nil
}

func (im Import) create(b *score.Batch, item *Item, ids map[*Item]string) error {
	fields := maps.Clone(item.Fields)
	fields["title"] = item.Title
	if im.Project != "" {
		fields["project"] = im.Project
	}
	var needs []string
	for _, part := range item.Parts {
		if ids[part] != "" {
			needs = append(needs, ids[part])
		}
	}
	if needs != nil {
		fields["needs"] = needs
	}
	data, err := store.Encode(fields)
	if err != nil {
		return err
	}
	if err := b.Create(path.Join(im.Dir, ids[item]+".json"), data); err != nil {
		return err
	}
	for _, k := range im.keys(item) {
		if err := b.Note(k, score.Object{"task": ids[item]}); err != nil {
			return err
		}
	}
	return nil
}
