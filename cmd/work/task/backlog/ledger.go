package backlog

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"ragtime/cmd/work/task"
	"ragtime/score"
)

// importedTable has a record for each name of each item that was imported. It is apart from the
// tasks because they are retitled, rewritten and cleared out.
const importedTable = "tasks_imported"

// A ledger is what a project has imported.
type ledger struct {
	batch *score.Batch
	roots []string // where the project is, and then where it has been
}

func keyOf(root, plan, name string) score.Key {
	sum := sha256.Sum256([]byte(root + "\x00" + plan + "\x00" + name))
	return score.Key{Table: importedTable, ID: fmt.Sprintf("%x", sum[:12])}
}

// formerRoots names the blob that has a project's earlier paths, with NULs between.
const formerRoots = "imported-at:"

func rootsOf(s *score.Score, root string) ([]string, error) {
	former, err := s.Blob(formerRoots + root)
	return append([]string{root}, strings.FieldsFunc(string(former), func(r rune) bool { return r == 0 })...), err
}

// Moved has a project remember what it imported while it was at another path.
func Moved(s *score.Score, former, root string) error {
	was, err := rootsOf(s, former)
	if err != nil {
		return err
	}
	is, err := rootsOf(s, root)
	if err != nil {
		return err
	}
	return s.SetBlob(formerRoots+root, []byte(strings.Join(slices.Compact(slices.Sorted(slices.Values(append(is[1:], was...)))), "\x00")))
}

// keysFor returns the keys of an item's names. A plan is known by its file, and to a pipe by its title.
func keysFor(root string, list *List, names ...string) (keys []score.Key) {
	for _, name := range names {
		if !list.isPlan {
			keys = append(keys, keyOf(root, "", name))
			continue
		}
		if list.Path != "" {
			keys = append(keys, keyOf(root, list.Path, name))
		}
		keys = append(keys, keyOf(root, "-"+list.title, name))
	}
	return keys
}

func unnumberedKeys(root string, list *List, item *Item) []score.Key {
	if item.unnumbered == "" {
		return nil
	}
	return keysFor(root, list, item.unnumbered+"\nunnumbered")
}

func (l ledger) record(list *List, item *Item, id string) error {
	keys := append(keysFor(l.roots[0], list, item.names...), unnumberedKeys(l.roots[0], list, item)...)
	if list.Path != "" && item.nameInFile != "" {
		keys = append(keys, keyOf(l.roots[0], list.Path, item.nameInFile))
	}
	for _, k := range keys {
		if err := l.batch.Note(k, score.Object{"task": id, "file": list.Path, "title": list.title, "sum": list.sum}); err != nil {
			return err
		}
	}
	return nil
}

// A past is what is known of an item's earlier import.
type past struct {
	known      bool
	id         string // of its task, if that is still there
	title, sum string // that its plan had then; format 2 has neither
	moved      bool   // only its words are known, and not its number or its place in the plan
}

func (l ledger) earlier(list *List, item *Item) (was past, err error) {
	for _, root := range l.roots {
		then := *list
		if rest, ok := strings.CutPrefix(list.Path, l.roots[0]+"/"); ok {
			then.Path = root + "/" + rest
		}
		keys := keysFor(root, &then, item.names...)
		if list.isPlan && (list.Path == "" || item.nameInFile == "") { // format 2 has such an item under no plan
			keys = append(keys, keyOf(root, "", item.names[0]))
		}
		for _, part := range append([]*Item{item}, item.parts...) { // format 2 must have had it under this heading, and in this file
			if note, err := l.batch.Get(keyOf(root, "", part.names[0])); err != nil {
				return past{}, err
			} else if note != nil && list.isPlan && part.nameInFile != "" {
				keys = append(keys, keyOf(root, then.Path, part.nameInFile))
			}
		}
		exact := len(keys)
		keys = append(keys, unnumberedKeys(root, &then, item)...)
		if list.Path != "" && item.nameInFile != "" {
			keys = append(keys, keyOf(root, then.Path, item.nameInFile))
		}
		for i, k := range keys {
			note, err := l.batch.Get(k)
			if err != nil {
				return past{}, err
			}
			if file := note.Body().Text("file"); note == nil || list.isPlan && file != "" && list.Path != "" && file != then.Path {
				continue
			}
			found := past{known: true, id: note.Data.Text("task"), title: note.Data.Text("title"), sum: note.Data.Text("sum")}
			found.moved = !was.known && i >= exact
			if made, err := l.batch.Get(score.Key{Table: task.Table, ID: found.id}); err != nil || made != nil {
				return found, err
			}
			if found.id = ""; !was.known {
				was = found
			}
		}
	}
	return was, nil
}
