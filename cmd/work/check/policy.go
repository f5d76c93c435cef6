package check

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"

	"ragtime/cmd/repo/project"
	"ragtime/cmd/repo/worktree"
	"ragtime/cmd/work"
	"ragtime/term/confine"
)

const devices = "/dev"

// resolve follows the links in as much of a path as exists, but never into the mount.
func (r *run) resolve(path string) string {
	if found := r.existing(path); found != "" || !filepath.IsAbs(path) || path == "/" {
		return found
	}
	return filepath.Join(r.resolve(filepath.Dir(path)), filepath.Base(path))
}

// paths expands and resolves those of a list that have a meaning here.
func (r *run) paths(list ...string) (paths []string) {
	for _, text := range list {
		if path := r.resolve(r.env.expand(text)); path != "" {
			paths = append(paths, path)
		}
	}
	return paths
}

func withinAny(path string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return confine.Within(path, dir) })
}

func holdsAny(dir string, paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return confine.Within(path, dir) })
}

// grants builds a policy.
type grants struct {
	*run
	confine.Policy
	ragtime  string   // its home
	homes    []string // the user's, if it is known
	users    []string // the user's checkouts and git directory
	writable []string // as they were written, too
}

// confinement returns what a script may touch, and its variables.
func (r *run) confinement(s script) (confine.Policy, variables, error) {
	r.existing = project.Resolver(r.home) // anew, since setup may have made links
	g := grants{run: r, ragtime: r.resolve(string(r.home)), homes: r.paths("$HOME")}
	// The server's HOME counts too, if the human's is another.
	for _, env := range []variables{r.env, r.job.Environment()} {
		g.hide(env, s.logins)
	}
	g.users = []string{r.repo.Git.Dir, r.repo.Git.CommonDir, r.repo.Root, filepath.Dir(r.top)}
	for _, w := range r.repo.Git.Worktrees() {
		g.users = append(g.users, w.Dir)
	}
	g.Hidden, g.ReadOnly = append(g.Hidden, g.ragtime), append(g.ReadOnly, g.users...)
	g.Writable, g.Sockets = append(r.paths(lists().Devices...), r.top), append(r.paths(lists().Sockets...), r.top)

	env := slices.DeleteFunc(slices.Clone(r.env), func(entry string) bool { return isListed(lists().Withheld, entry) })
	programs := slices.DeleteFunc(filepath.SplitList(env.get("PATH")), func(dir string) bool { return confine.Within(dir, string(r.home)) })
	if len(programs) > 0 {
		env = append(env, "PATH="+strings.Join(programs, ":"))
	}
	temporary, err := g.allowTemporary()
	if temporary != "" {
		env = append(env, "TMPDIR="+temporary)
	}
	g.allowCaches(s.tools, programs)
	err = errors.Join(err, g.allowSettings(), g.hidePrivate(s, programs))
	if !onMacOS { // the rest of it has the consoles and the keyboard
		g.Hidden, g.ReadOnly = append(g.Hidden, devices), append(g.ReadOnly, devices+"/shm")
	}
	return g.Policy, env, err
}

// hide keeps credentials from the script.
func (g *grants) hide(env variables, logins bool) {
	hide := func(list []string, matters func(path string) bool) {
		for _, text := range list {
			if path := g.resolve(env.expand(text)); path != "" && !slices.Contains(g.Hidden, path) && matters(path) {
				g.Hidden = append(g.Hidden, path)
			}
		}
	}
	exists := func(path string) bool { return g.existing(path) != "" }
	if hide(lists().Credentials, exists); logins {
		return
	}
	hide(lists().Logins, exists)
	hide(lists().Settings, func(path string) bool {
		text, _ := os.ReadFile(g.existing(path)) // what the server cannot read, the script cannot
		return len(text) > 0 && regexp.MustCompile(lists().Login).Match(text)
	})
}

// target returns where a path of a list or a setting leads, or "" if it leads through a link that an earlier check could have made.
func (g *grants) target(written string) string {
	path := g.resolve(written)
	for _, dir := range g.writable {
		if rest, below := strings.CutPrefix(written, dir+"/"); below && path != filepath.Join(g.resolve(dir), rest) {
			return ""
		}
	}
	return path
}

func (g *grants) allow(written, path string) {
	g.Writable, g.writable = append(g.Writable, path), append(g.writable, written, path)
}

// allowTemporary allows the shared folders for temporary files. Landlock cannot allow new files in a folder and not in all that
// is below it. So if the one in use holds what must not be written, the script gets one of its own, which is returned.
// On macOS it always does, since only their place tells its own sockets from others'.
func (g *grants) allowTemporary() (own string, err error) {
	guarded := slices.Concat(g.users, g.Hidden, g.homes)
	for _, text := range lists().Temporary {
		written := g.env.expand(text)
		if path := g.target(written); path != "" && !holdsAny(path, guarded) && !g.isUsers(path) && !withinAny(path, g.Hidden) {
			g.allow(written, path)
		}
	}
	if access, _ := g.Access(g.resolve(cmp.Or(g.env.expand("$TMPDIR"), "/tmp"))); access == confine.Write && !onMacOS {
		return "", nil
	}
	own, err = emptyTemporary(g.top)
	g.allow(own, own)
	g.Sockets = append(g.Sockets, own)
	return own, err
}

// isUsers reports whether a path is in one of the user's checkouts. One that is their whole home does not count.
func (g *grants) isUsers(path string) bool {
	return slices.ContainsFunc(g.users, func(dir string) bool { return confine.Within(path, dir) && !holdsAny(dir, g.homes) })
}

// allowCaches allows those that exist, and makes those of the tools that seem to be in use.
func (g *grants) allowCaches(tools, programs []string) {
	for _, t := range lists().Tools {
		inUse := sync.OnceValue(func() bool {
			return slices.Contains(tools, t.Name) || slices.ContainsFunc(programs, func(dir string) bool { return g.existing(filepath.Join(dir, t.Name)) != "" })
		})
		for _, text := range t.Caches {
			written := g.env.expand(text)
			path := g.target(written)
			if path == "" || g.isUsers(path) || withinAny(path, g.Hidden) || holdsAny(path, g.homes) {
				continue
			}
			if g.existing(path) == "" && inUse() {
				_ = create(path, strings.HasSuffix(text, "/")) // the tool could not have made it either, and will say so
			}
			g.allow(written, path)
		}
	}
}

// allowSettings allows land.writable and land.readable.
func (g *grants) allowSettings() error {
	for i, text := range slices.Concat(g.run.Writable, g.Readable) {
		key := "writable"
		if i >= len(g.run.Writable) {
			key = "readable"
		}
		written := g.env.expand(text)
		path := g.target(written)
		switch {
		case written == "":
			return fmt.Errorf("land.%s has %s, with a variable that is not set to a full path", key, text)
		case path == "":
			return fmt.Errorf("land.%s has %s, which leads through a link that a check could have made: name its target", key, text)
		case confine.Within(path, g.ragtime):
			return fmt.Errorf("land.%s has %s, in Ragtime's home, which no confined check may touch", key, text)
		case key == "readable":
			if access, _ := g.Access(path); access == confine.None || confine.Within(path, devices) {
				g.ReadOnly = append(g.ReadOnly, path)
			}
			continue
		}
		if err := create(path, true); err != nil {
			return fmt.Errorf("land.writable has %s, which cannot be made: %w", text, err)
		}
		if g.allow(written, path); !holdsAny(path, g.Hidden) {
			g.Sockets = append(g.Sockets, path)
		}
	}
	return nil
}

// create makes a folder or an empty file, unless something is there.
func create(path string, folder bool) error {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if folder {
		return os.MkdirAll(path, 0o777)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, nil, 0o666)
}

// temporaryOf names a slot's own folder for temporary files. The name is short, since sockets' paths must be, and always the
// same, since Go's cache of test results goes by it.
func temporaryOf(top string) string {
	shared := os.TempDir()
	if onMacOS { // where TMPDIR alone takes half of what a socket's path may have
		shared = "/tmp"
	}
	if resolved, err := filepath.EvalSymlinks(shared); err == nil {
		shared = resolved
	}
	return filepath.Join(shared, fmt.Sprintf("rt-check-%.5x", sha256.Sum256([]byte(top))))
}

func removeTemporary(top string) error {
	shared, err := os.OpenRoot(filepath.Dir(temporaryOf(top)))
	if err != nil {
		return err
	}
	defer shared.Close()
	return worktree.EraseIn(shared, filepath.Base(temporaryOf(top)))
}

// emptyTemporary makes a slot's folder for temporary files, or takes from it all but the caches.
func emptyTemporary(top string) (dir string, err error) {
	dir = temporaryOf(top)
	if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return "", err
	}
	defer root.Close()
	opened, err := root.Stat(".")
	named, unnamed := os.Lstat(dir)
	if err != nil || unnamed != nil || !os.SameFile(opened, named) || int(opened.Sys().(*syscall.Stat_t).Uid) != os.Getuid() {
		return "", fmt.Errorf("%s is not a folder of yours: remove it", dir)
	}
	entries, err := fs.ReadDir(root.FS(), ".")
	for _, entry := range entries {
		if !work.Patterns(lists().KeepTemporary).Match("", entry.Name()) {
			err = errors.Join(err, worktree.EraseIn(root, entry.Name()))
		}
	}
	return dir, err
}
