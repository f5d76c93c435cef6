package git

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
)

// Scratch returns the checkout for a look at it. Whatever is stored through it, and through the checkouts that its At
// returns, goes to a temporary folder and not into the repository. So those ids mean nothing to another Repo, or after drop.
func (r Repo) Scratch() (scratch Repo, drop func(), err error) {
	folder, err := os.MkdirTemp("", "rt-look")
	if err != nil {
		return r, nil, err
	}
	drop = func() { os.RemoveAll(folder) }
	if scratch, err = r.StoringIn(folder); err != nil {
		drop()
	}
	return scratch, drop, err
}

// StoringIn is Scratch with a folder that the caller keeps.
func (r Repo) StoringIn(folder string) (Repo, error) {
	r.objects, r.trees = folder, &sync.Map{}
	if err := os.MkdirAll(filepath.Join(folder, "info"), 0o700); err != nil {
		return r, err
	}
	return r, WriteFile(filepath.Join(folder, "info", "alternates"), []byte(filepath.Join(r.CommonDir, "objects")+"\n"))
}

// errScratch keeps a ref or an index from naming an object that is about to be deleted.
var errScratch = errors.New("a look at a checkout cannot change it")
