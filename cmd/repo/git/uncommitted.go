package git

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
)

// Uncommitted measures a checkout against its HEAD, new files too. Unlike Snapshot it stores nothing in the repository,
// so it is fit to run unasked in the user's own. The lines of new files are counted only up to a total size.
func (r Repo) Uncommitted(ctx context.Context) (Diffstat, error) {
	out, err := r.Run(ctx, "diff-index", "--numstat", "--find-renames", "--ignore-submodules=dirty", "HEAD", "--")
	if err != nil {
		return Diffstat{}, err
	}
	d := sumNumstat(out)
	out, err = r.Run(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	room := int64(16 << 20)
	for _, name := range Fields(out) {
		d.Files++
		path := filepath.Join(r.Dir, name)
		if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > room {
			continue
		}
		data, _ := os.ReadFile(path) // one that has gone has no lines
		if room -= int64(len(data)); !bytes.ContainsRune(data, 0) {
			for range bytes.Lines(data) {
				d.Added++
			}
		}
	}
	return d, err
}
