package work

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"ragtime/cmd/repo/git"
)

// foldedIn says so if the work has the changes of others' commits, though not the commits. A merge and then
// `git reset --soft`, by which an agent squashes its history, makes just that.
func (d *draft) foldedIn(ctx context.Context, r Revision, h *history) ([]string, error) {
	dropped := h.dropped()
	suspects := slices.DeleteFunc(slices.Clone(h.commits), func(c git.Logged) bool {
		return !dropped[c.ID] || h.inWork[c.ID] || h.before[c.ID] || h.isOwn(c.ID) || len(c.Parents) != 1 || strings.HasPrefix(c.Subject, savedPrefix) || c.Subject == keptOutside
	})
	if len(suspects) == 0 || r.Empty {
		return nil, nil
	}
	work, err := r.Repo.Commit(ctx, git.Commit{Tree: r.Tree, Parents: []string{r.Base}, Message: "Stand for the work"})
	if err != nil {
		return nil, err
	}
	var folded []git.Logged
	for _, c := range suspects[max(0, len(suspects)-mostLeft):] {
		// To apply a commit changes what lacks it. A conflict leaves that open, and then the work is held.
		with, err := r.Repo.Merge(ctx, c.Parents[0], c.ID, work)
		if err != nil {
			return nil, err
		}
		if (with.Tree == r.Tree || with.Conflicts != nil) && !d.repo.Merged(ctx, c.ID, cmp.Or(d.target.Tip, r.Base)) {
			folded = append(folded, c)
		}
	}
	if folded == nil {
		return nil, nil
	}
	return []string{fmt.Sprintf("it may have the changes of commits that are not its author's, and that %s lacks: %s", cmp.Or(d.target.Name(), "the target"), named(folded))}, nil
}

// dropped returns the commits that a reset, or a rebase that squashes, has moved away from. With an amended commit
// goes the one that it was made from.
func (h *history) dropped() map[string]bool {
	dropped, squashes := map[string]bool{}, false
	for i := len(h.moves) - 1; i > 0; i-- {
		action, _, _ := strings.Cut(h.moves[i].Reason, ":")
		drops := action == "reset" || action == "commit (amend)" && dropped[h.moves[i].Commit]
		// After a conflict, git does not say which step it goes on with. A squash replaces the last commit.
		replaces := slices.Equal(h.byID[h.moves[i].Commit].Parents, h.byID[h.moves[i-1].Commit].Parents)
		if strings.HasSuffix(action, "(squash)") || strings.HasSuffix(action, "(fixup)") || strings.HasSuffix(action, "(continue)") && replaces {
			squashes = true
		} else if strings.HasSuffix(action, "(start)") {
			drops, squashes = squashes, false
		}
		if drops {
			maps.Copy(dropped, h.reach(h.moves[i-1].Commit))
		}
	}
	return dropped
}
