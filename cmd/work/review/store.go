package review

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"ragtime/cmd/app"
	"ragtime/cmd/repo/git"
	"ragtime/cmd/work/task"
)

// The versions of some work that a review has shown are git objects in a folder of the home, not in the
// user's repository. There they take no room for long, and git gc cannot take what a note's line is followed from.
const (
	storesFolder = "looks"
	storeLabel   = "work" // a file in each, with the work's id
)

// storeFor returns the folder of a piece of work, and makes it if need be.
func storeFor(a *app.App, workID string) (string, error) {
	folder := a.Home.Path(storesFolder, fmt.Sprintf("%.12x", sha256.Sum256([]byte(workID))))
	if _, err := os.Stat(filepath.Join(folder, storeLabel)); err == nil {
		return folder, nil
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", err
	}
	return folder, git.WriteFile(filepath.Join(folder, storeLabel), []byte(workID))
}

// sweepStores deletes those that are spent, but for that of the work with the id inUse.
func sweepStores(a *app.App, inUse string) (err error) {
	entries, _ := os.ReadDir(a.Home.Path(storesFolder)) // no folder, no stores
	for _, entry := range entries {
		folder := a.Home.Path(storesFolder, entry.Name())
		label, _ := os.ReadFile(filepath.Join(folder, storeLabel)) // one with none is just being made
		if workID := string(label); workID != inUse && (gone(a, workID) || isDone(a, workID)) {
			err = errors.Join(err, os.RemoveAll(folder))
		}
	}
	return err
}

func isDone(a *app.App, workID string) bool {
	parts := strings.SplitN(workID, ":", 3)
	if parts[0] != "task" || len(parts) < 3 {
		return false
	}
	t, _, _ := task.Get(a.Score, parts[2])
	return t.State == task.Done
}

// keep has the store hold all that a note's line is followed from, even what the repository has for now.
func (l *Look) keep(ctx context.Context, n Note) {
	if n.Line == 0 {
		return
	}
	if err := l.Repo.Keep(ctx, n.Tree, l.Base); err != nil {
		l.App.Log.Warn("keep the version that a review note is on", "error", err)
	}
}
