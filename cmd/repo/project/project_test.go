package project

import (
	"fmt"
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

func TestHostileLinksAreRefusedAndNeverWrittenThrough(t *testing.T) {
	files := map[string]string{
		"loop": "->loop", "ping": "->pong/x", "pong": "->ping/x", "long": "->" + strings.Repeat("./", 400), "fan0": "->.",
		"fs/": "", "into": "->fs/tasks", "around": "->clone/../fs",
		"precious": "keep", "clone/.git": "gitdir: data", "clone/data/HEAD": "ref: refs/heads/main",
		"clone/data/" + CheckoutFile: "->../../precious",
	}
	for i := range 30 { // each doubles the one before
		files[fmt.Sprint("fan", i+1)] = fmt.Sprintf("->fan%d/fan%[1]d", i)
	}
	top := tree(t, files)
	for name, want := range map[string]string{
		"loop": "loop", "ping": "loop", "long": "too far", "fan30": "too far", "into": "own mount", "around": "own mount",
	} {
		if found, err := Locate(top+"/fs", top+"/"+name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %q, %v", name, found, err)
		}
	}
	if root := Of(home.Home(top+"/home"), top+"/clone"); root != top+"/clone" {
		t.Errorf("the project is %q", root)
	}
	if text, _ := os.ReadFile(top + "/precious"); string(text) != "keep" {
		t.Errorf("a file outside the clone now holds %q", text)
	}
}
