package forge

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"
	"time"

	"ragtime/cmd/repo/git"
	"ragtime/cmd/work/task"
	"ragtime/term"
)

// logsRead bounds the logs of one return. The jobs of a large matrix fail alike.
const logsRead = 4

// follow looks at the project's open pull requests, if that is due.
func (p *project) follow(ctx context.Context) (next time.Time, err error) {
	all, err := p.subjects()
	var ids []string
	var changed time.Time
	for _, s := range all {
		if s.PR.IsOpen() {
			if ids = append(ids, s.ID); s.record.changed().After(changed) {
				changed = s.record.changed()
			}
		}
	}
	if ids == nil {
		return next, err
	}
	if next = p.lastLook.Add(p.pace.pause(p.lastLook.Sub(changed))); time.Now().Before(next) {
		return next, err
	}
	found, failed := p.look(ctx, ids...)
	p.lastLook = time.Now()
	p.pace.looked(p.usage(), max(1, int(p.service.following.Load())), failed != nil && len(found.read) == 0, found.unsure)

	// One failure may be a slip of the network, and is not worth the human's time.
	unread := slices.DeleteFunc(ids, func(id string) bool { return slices.Contains(found.read, id) })
	if failed != nil && ctx.Err() == nil {
		p.service.work.Log.Warn("asking about pull requests", "project", p.Root(), "error", failed)
		if errors.Is(failed, ErrLasting) || p.lastFailed {
			err = errors.Join(err, tell(p.Project, "pr-trouble", troubleOf(stepFollow, failed, unread...), nil))
		}
	}
	p.lastFailed = failed != nil
	return p.lastLook, err
}

// outcome is how a look went.
type outcome struct {
	read   []string // the tasks whose pull requests could be read in full
	unsure bool     // the forge did not yet know whether one conflicts
}

// look asks about the unmerged pull requests of some tasks, and passes on what is new.
func (p *project) look(ctx context.Context, ids ...string) (found outcome, failed error) {
	p.looking.Lock()
	defer p.looking.Unlock()
	ctx, cancel := context.WithTimeoutCause(ctx, lookPatience, errors.New("there was no answer in five minutes"))
	defer cancel()
	repo, err := p.Open(ctx)
	if err != nil {
		return found, err
	}
	byRemote := map[string]map[int]subject{}
	for _, id := range ids {
		s, err := subjectByID(p.service.work.Score, id)
		if failed = cmp.Or(failed, err); err != nil || !s.PR.IsUnmerged() || s.Landing == nil {
			continue
		}
		remote := s.landing.Proposal.Target.Remote
		if byRemote[remote] == nil {
			byRemote[remote] = map[int]subject{}
		}
		byRemote[remote][s.PR.Number] = s
	}
	for remote, subjects := range byRemote {
		l := look{project: p, git: repo.Git, outcome: &found}
		if l.forge, err = p.forge(ctx, repo.Git, remote); err == nil {
			err = l.at(ctx, subjects)
		}
		failed = cmp.Or(failed, err)
	}
	return found, failed
}

// A look is at some pull requests of one repository.
type look struct {
	*project
	*outcome
	git   git.Repo
	forge Forge
}

func (l *look) at(ctx context.Context, subjects map[int]subject) error {
	glances, failed := l.forge.Glance(ctx, slices.Sorted(maps.Keys(subjects)))
	// One that was closed may have been reopened. Sending finds that by itself, unless it is merged or goes elsewhere.
	maps.DeleteFunc(glances, func(n int, g Glance) bool {
		return !subjects[n].PR.IsOpen() && g.State != task.PRMerged && subjects[n].elsewhere(g) == ""
	})
	numbers := slices.Sorted(maps.Keys(glances))
	changed := slices.DeleteFunc(slices.Clone(numbers), func(n int) bool {
		checks, _ := subjects[n].record.Memory.Wants(glances[n], subjects[n].listening(glances[n]))
		return !checks
	})
	checks, err := l.forge.Checks(ctx, changed)
	failed = cmp.Or(failed, err)
	settings, _ := l.Settings() // with a problem in them, only insiders are listened to
	for _, n := range numbers {
		s := subjects[n]
		sight := Sight{Glance: glances[n], Listening: s.listening(glances[n]), ListenTo: settings.ListenTo}
		l.unsure = l.unsure || sight.Listening && sight.State == task.PROpen && sight.Mergeable == NotYetKnown
		if c, ok := checks[n]; ok {
			sight.Checks = &c
		} else if slices.Contains(changed, n) {
			continue
		}
		if err := l.passOn(ctx, s, sight); err != nil {
			failed = cmp.Or(failed, err)
		} else {
			l.read = append(l.read, s.ID)
		}
	}
	return failed
}

// seen is the rule's command pr-seen.
type seen struct {
	ID        string  `json:"id"`
	Head      string  `json:"head"`      // of the proposal that this is about
	Listening bool    `json:"listening"` // the task was waiting in landing/proposed/
	PR        task.PR `json:"pr"`
	Memory    Memory  `json:"memory"`
	News
	Obstacles []Obstacle `json:"obstacles,omitempty"`
	Conflicts []string   `json:"conflicts,omitempty"` // files
	Revision  *revision  `json:"revision,omitempty"`  // if someone has pushed to its branch
	Merged    *merged    `json:"merged,omitempty"`
	Pin       *pin       `json:"pin,omitempty"`
}

// pin says, as a review's note does, what the lines of the remarks count in.
type pin struct {
	Work string `json:"work"`
	Tree string `json:"tree"`
}

// passOn completes a sight, and gives the rule what is new in it.
func (l *look) passOn(ctx context.Context, s subject, sight Sight) (err error) {
	was, proposal := s.record.Memory, s.landing.Proposal
	now := seen{ID: s.ID, Head: proposal.Head, Listening: sight.Listening}
	if sight.State == task.PRMerged {
		now.Merged = &merged{Commit: sight.MergeCommit, Head: sight.Head}
	} else if sight.State == task.PROpen && sight.Listening && sight.Head != proposal.Head {
		head, err := l.git.FetchPushed(ctx, proposal.RemoteBranch)
		if err != nil || head != sight.Head { // the forge has yet to notice a push
			return err
		}
		if kept, err := holds(ctx, l.git, head, proposal.Head); err != nil {
			return err
		} else if !kept {
			s.landing.Proposal.Dropped = cmp.Or(proposal.Dropped, proposal.Head)
		}
		if now.Revision, err = goOnFrom(ctx, l.git, s, head, head); err != nil && !errors.Is(err, errBranchInUse) { // else the next round takes it in
			return err
		}
	}
	if _, sight.Heard = was.Wants(sight.Glance, sight.Listening); sight.Heard {
		if sight.Remarks, err = l.forge.Remarks(ctx, s.PR.Number, was.Knows); err != nil {
			return err
		}
	}
	now.Memory, now.News = was.See(sight)
	now.Memory.Elsewhere = s.elsewhere(sight.Glance)
	now.PR, now.Obstacles = now.Memory.Status(s.PR.Number, sight.Glance), now.Memory.Obstacles
	now.PR.NeedsYou = s.PR.NeedsYou
	if now.PR == *s.PR && reflect.DeepEqual(now.Memory, was) && now.Revision == nil && (s.record.Trouble == "" || s.record.Step != stepFollow) {
		return nil
	}
	for i := range now.Failed[:min(len(now.Failed), logsRead)] {
		now.Failed[i].Log = l.log(ctx, now.Failed[i])
	}
	if now.Remarks != nil {
		now.Pin = &pin{Work: s.workID}
		if now.Pin.Tree, err = l.git.TreeOf(ctx, sight.Head); err != nil {
			return err
		}
	}
	if now.Conflict {
		if now.Conflicts, err = conflictsOf(ctx, l.git, sight.Head, proposal.Target); err != nil {
			return err
		}
	}
	if ctx.Err() != nil { // a log may have been cut off
		return context.Cause(ctx)
	}
	return tell(l.Project, "pr-seen", now, nil)
}

// log tries twice. After that the author hears of the failure without it, since a log may be gone for good.
func (l *look) log(ctx context.Context, c Check) string {
	text, err := l.forge.Log(ctx, c)
	if err != nil {
		text, err = l.forge.Log(ctx, c)
	}
	if err != nil {
		return "Its log could not be read: " + term.Summary(err.Error())
	}
	return text
}
