// Package upgrade finishes the migration of a home from an earlier format, in the places that are outside its database.
// It runs once, before any pane or job starts, so that no other code needs to know of earlier releases.
package upgrade

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"ragtime/cmd/app"
	"ragtime/cmd/repo/project"
	"ragtime/cmd/repo/worktree"
	"ragtime/cmd/work"
	"ragtime/cmd/work/task"
	"ragtime/score"
	"ragtime/score/store"
)

// landing is a project's settings as format 2 had them.
type landing struct {
	Project, Folder      string
	File                 string // that the human ran, unless they were from the project's own
	TeamIsUp             bool   `json:"team_is_up"`
	Branch, Check, Setup string
	Timeout              string
	Review               bool
}

// Run does nothing if the upgrade is done. Each step can be taken twice, as after a crash.
// A project that it cannot upgrade, perhaps since its disk is away, is tried again at the next start.
func Run(a *app.App) error {
	data, err := a.Score.Blob(store.UpgradeBlob)
	if data == nil {
		return err
	}
	var settings []landing
	if err := json.Unmarshal(data, &settings); err != nil {
		return fmt.Errorf("read the settings to upgrade: %w", err)
	}
	for _, old := range settings {
		if err := old.carryOver(a.Work.Project(old.Project)); err != nil {
			return err
		}
	}
	if err := a.Score.SetBlob(store.UpgradeBlob, []byte("[]")); err != nil {
		return err
	}
	dirs, err := knownDirs(a)
	if err != nil {
		return err
	}
	var failed error
	done := map[string]bool{}
	for _, dir := range dirs {
		if place := project.At(a.Home, dir); place.Top != "" && !done[place.Root] {
			done[place.Root] = true
			failed = errors.Join(failed, upgradeRepository(a, place))
		}
	}
	if failed != nil {
		a.Notify("", "", "some worktrees from before the upgrade could not be taken over, and are tried again at the next start: "+failed.Error())
		return nil
	}
	return a.Score.SetBlob(store.UpgradeBlob, nil)
}

func (old landing) carryOver(p *work.Project) error {
	if old.File != "" {
		timeout, _ := time.ParseDuration(old.Timeout) // it is "" for the default
		if err := p.UseFile(old.File, work.Settings{Branch: old.Branch, Check: old.Check, Setup: old.Setup, Timeout: timeout, Review: old.Review}); err != nil {
			return err
		}
	}
	if err := p.UseFolder(old.Folder); err != nil || old.TeamIsUp {
		return err
	}
	return p.TeamStopped()
}

// knownDirs returns every directory that the home has had to do with.
func knownDirs(a *app.App) ([]string, error) {
	roots, err := a.Rules.EverTrusted()
	dirs := map[string]bool{}
	for _, root := range roots {
		dirs[root] = true
	}
	for _, session := range a.Agents.All() {
		dirs[session.Cwd], dirs[session.Project] = true, true
	}
	tasks, unread := a.Score.Query(task.Table, score.Query{})
	for _, r := range tasks {
		dirs[r.Data.Text("project")] = true
	}
	maps.DeleteFunc(dirs, func(dir string, _ bool) bool { return !filepath.IsAbs(dir) || project.Resolve(a.Home, dir) == "" })
	return slices.Sorted(maps.Keys(dirs)), errors.Join(err, unread)
}

func upgradeRepository(a *app.App, place project.Place) error {
	ctx := context.Background()
	repo, err := worktree.Open(ctx, a.Home, place.Dir(), os.Environ())
	if err != nil {
		a.Log.Warn("not upgraded, since git cannot read it", "project", place.Root, "error", err)
		return nil
	}
	// Where the git directory is no .git, the first release took that for the root of the linked worktrees' project.
	former := repo.Git.CommonDir + place.Prefix
	if filepath.Base(repo.Git.CommonDir) != ".git" && former != place.Root {
		if _, err := a.Work.Move(score.Actor{Name: score.Human}, former, place.Root); err != nil {
			return err
		}
		if (project.Place{Root: former}).Files(a.Home) != "" && place.Files(a.Home) == "" {
			a.Rules.UseFrom(place.Root, former)
		}
	}
	return repo.Upgrade(ctx)
}
