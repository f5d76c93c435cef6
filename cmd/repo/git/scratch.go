package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
)

// StoringIn returns the checkout for a look at it. Whatever is stored through it, and through the checkouts that its At
// returns, goes to a folder of the caller's and not into the repository. So those ids mean nothing to another Repo.
func (r Repo) StoringIn(folder string) (Repo, error) {
	r.objects, r.commits = folder, &sync.Map{}
	if err := os.MkdirAll(filepath.Join(folder, "info"), 0o700); err != nil {
		return r, err
	}
	return r, WriteFile(filepath.Join(folder, "info", "alternates"), []byte(filepath.Join(r.CommonDir, "objects")+"\n"))
}

// Keep copies into the folder of StoringIn whatever a tree has and a commit lacks, so that the repository may drop it.
func (r Repo) Keep(ctx context.Context, tree, commit string) error {
	if r.objects == "" {
		return nil
	}
	if err := os.MkdirAll(filepath.Join(r.objects, "pack"), 0o700); err != nil {
		return err
	}
	_, err := r.do(ctx, command{
		Args:  []string{"pack-objects", "--quiet", "--revs", "--window=0", filepath.Join(r.objects, "pack", "pack")},
		Stdin: tree + "^{tree}\n^" + commit + "^{tree}\n",
	})
	return err
}

// errScratch keeps a ref or an index from naming an object that is about to be deleted.
var errScratch = errors.New("a look at a checkout cannot change it")
