package project

import (
	"errors"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ragtime/cmd/home"
)

const (
	maxNames = 256     // on the way to a file, with those in links
	maxLine  = 1 << 20 // more than any of git's pointer files or configs
)

// disk reads the filesystem around the mount. A request to its own mount
// would make the server wait for itself, so links are followed by hand.
// It serves one question, since it remembers what it has seen.
type disk struct {
	home, mount string
	plain       map[string]bool // paths that exist and are no links
}

func diskOf(h home.Home) disk {
	if dir, err := filepath.EvalSymlinks(string(h)); err == nil {
		h = home.Home(dir)
	}
	return disk{home: string(h), mount: h.Mount(), plain: map[string]bool{}}
}

// Resolve returns an absolute path with its symbolic links resolved, or "" if
// it does not exist or leads into the mount. The server may open the result.
func Resolve(h home.Home, path string) string { return diskOf(h).resolve(path) }

func (d disk) resolve(path string) string {
	if found, err := d.locate(path); err == nil && filepath.IsAbs(path) {
		return found
	}
	return ""
}

// Locate resolves an absolute path's links one name at a time, so that it can
// stop short of the mount. If a name is missing, it returns the directory that
// lacks it, with an *fs.PathError.
func Locate(mount, path string) (string, error) {
	return disk{mount: mount, plain: map[string]bool{}}.locate(path)
}

func (d disk) locate(path string) (string, error) {
	done := "/"
	for names := 0; path != ""; names++ {
		if names == maxNames {
			return "", errors.New("its links form a loop, or lead too far")
		}
		var name string
		name, path, _ = strings.Cut(path, "/")
		next := filepath.Join(done, name)
		if strings.EqualFold(next, d.mount) { // as on macOS, where it is the same file
			return "", errors.New("it leads into the server's own mount; keep it outside")
		}
		if d.plain[next] {
			done = next
			continue
		}
		info, err := os.Lstat(next)
		if err != nil {
			return done, err
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			done, d.plain[next] = next, true
			continue
		}
		target, err := os.Readlink(next)
		if err != nil {
			return done, err
		}
		if filepath.IsAbs(target) {
			done = "/"
		}
		path = target + "/" + path
	}
	return done, nil
}

// upwards yields dir, resolved, and each directory above it but the topmost.
func (d disk) upwards(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for dir := asSpelled(os.DirFS("/"), d.resolve(dir)); len(dir) > 1 && yield(dir); {
			dir = filepath.Dir(dir)
		}
	}
}

// asSpelled returns a path that has no links with the letter case that the disk has. Many take either, as on
// macOS, where shop and Shop would else be two projects.
func asSpelled(root fs.FS, path string) string {
	done := "."
	for name := range strings.SplitSeq(strings.TrimPrefix(path, "/"), "/") {
		other := strings.ToUpper(name)
		if other == name {
			other = strings.ToLower(name)
		}
		if _, err := fs.Lstat(root, filepath.Join(done, other)); other != name && err == nil {
			entries, _ := fs.ReadDir(root, done) // in one that cannot be listed, the name stays
			if !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name }) {
				if i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), name) }); i >= 0 {
					name = entries[i].Name()
				}
			}
		}
		done = filepath.Join(done, name)
	}
	return filepath.Join("/", done)
}

func (d disk) isDir(path string) bool {
	info, err := os.Lstat(d.resolve(path))
	return err == nil && info.IsDir()
}

// writeAnew makes a small file anew, so that a link in its place leads the write nowhere.
func writeAnew(path, text string) error {
	_ = os.Remove(path)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

// line returns the text of a small regular file, or "".
func (d disk) line(path string) string {
	path = d.resolve(path)
	// A file of /proc has no size, and can block a read.
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 || info.Size() > maxLine {
		return ""
	}
	text, _ := os.ReadFile(path) // an unreadable file points nowhere
	return strings.TrimSpace(string(text))
}
