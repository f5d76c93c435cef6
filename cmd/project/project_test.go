package project

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ragtime/cmd/home"
)

// tree makes files under a new folder. A name that ends in / is a directory,
// and content that starts with -> a link.
func tree(t *testing.T, files map[string]string) string {
	t.Helper()
	top, err := filepath.EvalSymlinks(t.TempDir())
	for name, content := range files {
		if err != nil {
			break
		}
		path := top + "/" + name
		err = os.MkdirAll(filepath.Dir(path), 0o700)
		if target, ok := strings.CutPrefix(content, "->"); ok {
			err = os.Symlink(target, path)
		} else if !strings.HasSuffix(name, "/") {
			err = os.WriteFile(path, []byte(content), 0o600)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return top
}

func TestProjectAndBranchOfADirectory(t *testing.T) {
	top := tree(t, map[string]string{
		"me/.ragtime/fs/tasks/.ragtime/":              "",
		"me/notes/":                                   "",
		"me/shop/.git/HEAD":                           "ref: refs/heads/main\n",
		"me/shop/.git/worktrees/w1/HEAD":              "ref: refs/heads/rt/w1\r\n",
		"me/shop/.git/worktrees/w1/commondir":         "../..\n",
		"me/shop/.git/modules/lib/HEAD":               "0123abcd\n",
		"me/shop/lib/.git":                            "gitdir: ../.git/modules/lib\n",
		"me/shop/src/.git/":                           "",
		"me/shop/api/.ragtime/":                       "",
		"me/shop/.ragtime/worktrees/w1/.git":          "gitdir: ../../../.git/worktrees/w1\n",
		"me/shop/.ragtime/worktrees/w1/.ragtime/":     "",
		"me/shop/.ragtime/worktrees/w1/api/.ragtime/": "",
		"me/plain/.ragtime/":                          "",
		"me/plain/deep/":                              "",
		"me/to-shop":                                  "->shop/src",
		"me/plain/to-tasks":                           "->../.ragtime/fs/tasks",
		"me/loop":                                     "->loop",
		"other/.ragtime/ragtime.db":                   "",
	})
	h := home.Home(top + "/me/.ragtime")
	for _, c := range []struct{ dir, root, branch string }{
		{"me", "", ""},
		{"me/notes", "", ""},
		{"other", "", ""},
		{"me/missing", "", ""},
		{"me/loop", "", ""},
		{"me/.ragtime/fs/tasks", "", ""},
		{"me/plain/to-tasks", "", ""},
		{"me/plain/deep", "me/plain", ""},
		{"me/shop/src", "me/shop", "main"},
		{"me/to-shop", "me/shop", "main"},
		{"me/shop/lib", "me/shop/lib", ""},
		{"me/shop/api", "me/shop/api", "main"},
		{"me/shop/.ragtime/worktrees/w1", "me/shop", "rt/w1"},
		{"me/shop/.ragtime/worktrees/w1/api", "me/shop/api", "rt/w1"},
	} {
		dir := filepath.Join(top, c.dir)
		if got := strings.TrimPrefix(Of(h, dir), top+"/"); got != c.root {
			t.Errorf("project of %s = %q, want %q", c.dir, got, c.root)
		}
		if got := Branch(h, dir); got != c.branch {
			t.Errorf("branch of %s = %q, want %q", c.dir, got, c.branch)
		}
	}
}
