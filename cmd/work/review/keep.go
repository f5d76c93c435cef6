package review

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"ragtime/cmd/app"
	"ragtime/cmd/repo/git"
	"ragtime/cmd/work"
)

// keptPrefix starts the name of a blob for each project whose repository keeps trees for notes. The rest is its root.
const keptPrefix = "review-trees/"

// keepTrees has a ref for the tree of each note, for as long as the note lasts. Without one, git gc would take what its line is followed from.
func keepTrees(ctx context.Context, a *app.App) error {
	notes, err := notesWhere(a.Score, nil)
	kept, unread := a.Score.Blobs(keptPrefix)
	if err != nil || unread != nil {
		return errors.Join(err, unread)
	}
	wanted := map[string]map[string]bool{}
	for name := range kept {
		wanted[strings.TrimPrefix(name, keptPrefix)] = map[string]bool{}
	}
	for _, n := range notes {
		if n.Project != "" && n.Line > 0 && n.Problem == "" {
			if wanted[n.Project] == nil {
				wanted[n.Project] = map[string]bool{}
			}
			wanted[n.Project][n.Tree] = true
		}
	}
	for root, trees := range wanted {
		var list []byte // none deletes the blob
		for _, tree := range slices.Sorted(maps.Keys(trees)) {
			list = append(list, tree+"\n"...)
		}
		if string(list) != string(kept[keptPrefix+root]) {
			err = errors.Join(err, keepOnly(ctx, a.Work.Project(root), trees), a.Score.SetBlob(keptPrefix+root, list))
		}
	}
	return err
}

func keepOnly(ctx context.Context, p *work.Project, trees map[string]bool) error {
	_, _ = p.Refresh() // which stores its id; a problem with landing does not matter here
	repo, err := p.Open(ctx)
	if err != nil {
		return err
	}
	folder := "refs/rt/notes/" + p.ID + "/"
	refs, err := repo.Git.RefsUnder(ctx, folder)
	for _, ref := range refs {
		if !trees[ref.Commit] {
			err = errors.Join(err, repo.Git.UpdateRefs(ctx, "ragtime", git.RefUpdate{Ref: ref.Name}))
		}
		delete(trees, ref.Commit)
	}
	for tree := range trees { // one by one, since some may be gone already
		err = errors.Join(err, repo.Git.UpdateRefs(ctx, "ragtime", git.RefUpdate{Ref: folder + tree, To: tree}))
	}
	return err
}
