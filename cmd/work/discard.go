package work

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"ragtime/cmd/repo/git"
	"ragtime/cmd/repo/worktree"
	"ragtime/cmd/work/task"
	"ragtime/mux"
	"ragtime/score"
	"ragtime/term/confine"
)

// Discarded is what became of a worktree that was thrown away.
type Discarded struct {
	Name    string
	Until   time.Time   // Restore can bring its work back; zero if it had none
	Left    string      // a folder with files that could not be deleted
	Dropped []task.Task // those that were made of its work
	Kept    []task.Task // those that keep work on their branches
}

func (d Discarded) String() string {
	if d.Until.IsZero() {
		return fmt.Sprintf("discarded %s, which had no work that has not landed", d.Name)
	}
	return fmt.Sprintf("discarded %s; until %s, `rt discard --undo %[1]s` brings its work back", d.Name, d.Until.Format("2 Jan 15:04"))
}

// Discard ends the panes that were started in an agent's worktree, and removes it with its branch. The work is kept for Restore.
func (s *Service) Discard(ctx context.Context, by Caller, name string) (d Discarded, err error) {
	w, err := s.ofAgent(ctx, by, strings.TrimPrefix(name, OfAgent))
	if err != nil {
		return d, err
	} else if w.ShellID != "" {
		return d, w.checkLandable()
	}
	unlock, err := w.Project.Lock(ctx)
	if err != nil {
		return d, err
	}
	defer unlock()
	ctx = context.WithoutCancel(ctx) // the caller may be in one of those panes
	if d.Name = strings.TrimPrefix(w.Branch, "rt/"); w.Worktree != nil {
		d.Name = w.Worktree.Name
		if err := s.vacate(ctx, by, w, &d); err != nil {
			return d, err
		}
	}
	kept, err := w.Repo.Discard(ctx, d.Name)
	if err != nil {
		return d, err
	}
	if d.Left = kept.Left; kept.Ref != "" {
		d.Until = time.Now().Add(s.KeepDiscarded())
	}
	err = d.dropTaskBranches(ctx, w.Repo.Git, kept.Ref)
	for _, session := range s.sessions() {
		if w.Worktree != nil && session.Worktree == w.Worktree.Top {
			s.Agents.SetDiscarded(session.ShellID)
			if !session.Replaced && session.Team.Member == "" { // a member is started again, and reads it then
				err = errors.Join(err, s.dropMail(session.Name))
			}
		}
	}
	return d, errors.Join(err, s.watchDiscards(w.Repo.Folder()), w.Repo.Sweep(ctx))
}

// dropTaskBranches removes the branches of the dropped tasks, except those that have more than is kept at the ref.
func (d *Discarded) dropTaskBranches(ctx context.Context, repo git.Repo, kept string) error {
	spent := map[string]string{}
	for _, t := range d.Dropped {
		ref, err := repo.Ref(ctx, BranchOf(t.ID))
		if err != nil {
			return err
		} else if ref.Commit == "" {
			continue
		}
		if t.Branch = ref.Branch; ref.Checkout == "" && hasAllOf(ctx, repo, kept, ref.Commit) {
			spent[ref.Branch] = ref.Commit
		} else {
			d.Kept = append(d.Kept, t)
		}
	}
	_, err := dropBranches(ctx, repo, spent)
	return err
}

// hasAllOf reports whether a ref leads back to a commit, or has the same files. If git cannot tell, it has not.
func hasAllOf(ctx context.Context, repo git.Repo, ref, commit string) bool {
	if descends, _ := repo.IsAncestor(ctx, commit, ref); descends {
		return true
	}
	has, _ := repo.TreeOf(ctx, ref)
	wanted, err := repo.TreeOf(ctx, commit)
	return err == nil && has == wanted
}

// dropMail removes what a discarded agent had not read, which would go to the next of its name.
func (s *Service) dropMail(name string) error {
	unread, err := s.Score.List("messages/"+name+"/inbox", score.Query{})
	if errors.Is(err, score.NotFound) {
		return nil
	}
	for _, message := range unread {
		err = errors.Join(err, s.Score.Remove(score.Actor{Name: score.Human}, s.Score.PathOf(message)))
	}
	return err
}

// vacate takes the worktree's own work out of the landing queue, and ends its panes. Any other task keeps its work on its branch.
func (s *Service) vacate(ctx context.Context, by Caller, w *Work, d *Discarded) error {
	top := w.Worktree.Top
	tasks, err := s.Score.Query(task.Table, score.Query{Where: score.Filter{"project": w.Repo.Root}})
	if err != nil {
		return err
	}
	mending := false // its own work has come back, and is checked out as a task
	for _, record := range tasks {
		switch t := task.Of(record.Data); {
		case t.Landing == nil || t.State == task.Proposed: // a pull request stands by itself
		case t.Landing.Outside == top && strings.HasPrefix(t.ID, "land-"+w.Worktree.Name):
			if err := s.Score.Remove(by.Actor, s.Score.PathOf(record)); err != nil {
				return err
			}
			mending, d.Dropped = mending || t.Landing.Worktree == top, append(d.Dropped, t)
		case t.Landing.Worktree == top:
			d.Kept = append(d.Kept, t)
		}
	}
	var panes []*mux.Pane
	for _, pane := range s.Mux.Panes() {
		if info := pane.Info(); !info.Closed && confine.Within(info.Dir, top) {
			panes = append(panes, pane)
		}
	}
	err = s.Mux.Kill(panes...)
	if s.Agents.Sync(); err != nil {
		return err
	}
	// Both wait for the saves that are under way. The first leaves the files in place, to be kept with the rest.
	// What either fails to save, the discard keeps.
	if mending {
		_, _ = s.gather(ctx, w, ViaLocal)
	} else {
		_, _ = s.Park(ctx, w.Repo, w.Worktree)
	}
	return nil
}

// Restore undoes the last Discard of that name in the caller's project, but starts no agent.
func (s *Service) Restore(ctx context.Context, by Caller, name string) (*worktree.Tree, error) {
	c, err := s.Open(ctx, by, by.Cwd)
	if err != nil {
		return nil, err
	}
	_, _ = c.Project.Refresh() // a problem with landing does not matter here
	script, err := c.Project.worktreeSetup()
	if err != nil {
		return nil, err
	}
	return c.Repo.Restore(ctx, name, c.Setup(script, by.tell))
}
