package git

import (
	"context"
	"errors"
	"path/filepath"
)

// Untracked returns the full paths of what the checkout and its submodules have and git does not, ignored or not.
// A folder with nothing tracked in it is one path, and so is a submodule that git cannot be asked about.
func (r Repo) Untracked(ctx context.Context) (paths []string, err error) {
	out, err := r.run(ctx, "ls-files", "-z", "--others", "--directory")
	for _, path := range Fields(out) {
		paths = append(paths, filepath.Join(r.Dir, path))
	}
	links, unlisted := r.gitlinks(ctx)
	for _, link := range links {
		within := []string{filepath.Join(r.Dir, link.path)}
		if sub, ok := r.Submodule(link.path); ok {
			if listed, err := sub.Untracked(ctx); err == nil {
				within = listed
			}
		}
		paths = append(paths, within...)
	}
	return paths, errors.Join(err, unlisted)
}
