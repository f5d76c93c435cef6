package git

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
)

// A stamp tells one version of a file or link from the next. It is zero for a folder, and where there is nothing.
type stamp struct {
	Size, Modified int64
	Mode           fs.FileMode
}

func (s stamp) exists() bool    { return s != stamp{} }
func (s stamp) time() time.Time { return time.Unix(0, s.Modified) }

func stampFrom(info fs.FileInfo) stamp {
	if info.IsDir() {
		return stamp{}
	}
	return stamp{info.Size(), info.ModTime().UnixNano(), info.Mode()}
}

func stampOf(file string) stamp {
	info, err := os.Lstat(file)
	if err != nil {
		return stamp{}
	}
	return stampFrom(info)
}

// stampWithin does not look through a link to a folder, which may lead out of the checkout.
func stampWithin(top, file string) stamp {
	if throughLink(top, file) {
		return stamp{}
	}
	return stampOf(filepath.Join(top, file))
}

// throughLink reports whether a link or a file has the place of one of the folders on the way to a file.
func throughLink(top, file string) bool {
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		if stampOf(filepath.Join(top, dir)).exists() {
			return true
		}
	}
	return false
}

// cloneFile gives a file or link a second name or, where a disk cannot, makes a copy with the same stamp.
func cloneFile(from, to string) error {
	if unix.Linkat(unix.AT_FDCWD, from, unix.AT_FDCWD, to, 0) == nil {
		return nil
	}
	info, err := os.Lstat(from)
	if err != nil {
		return err
	}
	if target, notLink := os.Readlink(from); notLink == nil {
		err = os.Symlink(target, to)
	} else {
		err = CopyFile(from, to, info.Mode().Perm())
	}
	if err != nil {
		return err
	}
	modified := unix.NsecToTimespec(info.ModTime().UnixNano())
	return unix.UtimesNanoAt(unix.AT_FDCWD, to, []unix.Timespec{modified, modified}, unix.AT_SYMLINK_NOFOLLOW)
}

// CopyFile makes a new file, whole or not at all, with another's contents.
func CopyFile(from, to string, perm fs.FileMode) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	if err = errors.Join(err, out.Chmod(perm), out.Close()); err != nil {
		return errors.Join(err, os.Remove(to))
	}
	return nil
}

// replaceWith puts a clone in a file's place in one step.
func replaceWith(from, to string) error {
	beside := filepath.Join(filepath.Dir(to), freeName(filepath.Dir(to), ".rt-next"))
	if err := cloneFile(from, beside); err != nil {
		return err
	}
	return os.Rename(beside, to)
}

// putBack gives a kept file its place again. If something else has that, the file goes to the top under another name.
func putBack(kept, top, file string) error {
	removeEmpty(top, file)
	if _, err := os.Lstat(filepath.Join(top, file)); err == nil || throughLink(top, file) {
		file = freeName(top, path.Base(file)+asideSuffix)
	}
	if err := os.MkdirAll(filepath.Join(top, path.Dir(file)), 0o777); err != nil {
		return err
	}
	return cloneFile(kept, filepath.Join(top, file))
}

// removeEmpty removes a folder and those above it, as far as they are empty.
func removeEmpty(top, dir string) {
	for ; dir != "." && !throughLink(top, dir); dir = path.Dir(dir) {
		if err := unix.Rmdir(filepath.Join(top, dir)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return
		}
	}
}

// freeName returns the name or, if dir has that, one like it.
func freeName(dir, name string) string {
	free := name
	for n := 2; ; n++ {
		if _, err := os.Lstat(filepath.Join(dir, free)); err != nil {
			return free
		}
		free = fmt.Sprint(name, n)
	}
}

// WriteFile replaces a file whole, and never writes through a link.
func WriteFile(path string, data []byte) error {
	f, err := os.CreateTemp(filepath.Dir(path), ".rt-")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	_, err = f.Write(data)
	if err := errors.Join(err, f.Chmod(0o644), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}
