package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// These operations are for a tree that runs code which nobody has read, and which may write all of that tree. So it
// has two git directories. Ragtime uses one that lies outside, and never reads the one within.

// Unlisted makes gitDir that of a checkout at top, which shares the repository's objects and settings, but which git does not list.
func (r Repo) Unlisted(top, gitDir string) (Repo, error) {
	err := os.MkdirAll(gitDir, 0o777)
	for name, text := range map[string]string{"commondir": r.CommonDir, "HEAD": "ref: refs/heads/.invalid"} {
		if had, _ := os.ReadFile(filepath.Join(gitDir, name)); err == nil && string(had) != text+"\n" {
			err = WriteFile(filepath.Join(gitDir, name), []byte(text+"\n"))
		}
	}
	unlisted := r.At(top, gitDir)
	if err == nil {
		err = unlisted.ShareFilterKeys(r)
	}
	return unlisted, err
}

// Entries returns what a commit has at each path, folders apart.
func (r Repo) Entries(ctx context.Context, commit string) (map[string]Entry, error) {
	out, err := r.run(ctx, "ls-tree", "-r", "-z", "--full-tree", "--end-of-options", commit)
	lines := Fields(out)
	entries := make(map[string]Entry, len(lines))
	for _, line := range lines { // MODE TYPE ID\tPATH
		about, path, _ := strings.Cut(line, "\t")
		mode, _, _ := strings.Cut(about, " ")
		entries[path] = Entry{mode, about[strings.LastIndexByte(about, ' ')+1:]}
	}
	return entries, err
}

// ResetAllFiles is ResetFiles that leaves out no file and overlooks no edit, whatever the user has set to make git quick.
// files are the commit's Entries.
func (r Repo) ResetAllFiles(ctx context.Context, commit string, files map[string]Entry) error {
	if err := r.followAttributes(files); err != nil {
		return err
	}
	_, err := r.do(ctx, command{
		Args: []string{"read-tree", "--reset", "-u", "--end-of-options", commit},
		Config: []string{
			"core.sparseCheckout=false", "index.sparse=false", "core.untrackedCache=false",
			"core.ignoreStat=false", "core.trustctime=true", "core.checkStat=default",
		},
	})
	return err
}

// followAttributes drops the index if its files were written under other attributes. Git would write only those whose contents differ.
func (r Repo) followAttributes(files map[string]Entry) error {
	attributes := map[string]Entry{}
	for file, entry := range files {
		if strings.HasSuffix(file, ".gitattributes") {
			attributes[file] = entry
		}
	}
	note, now := filepath.Join(r.GitDir, "ragtime-attributes"), fmt.Sprint(attributes) // a map is printed in order
	if had, _ := os.ReadFile(note); string(had) == now {
		return nil
	}
	if err := os.RemoveAll(filepath.Join(r.GitDir, "index")); err != nil {
		return err
	}
	return WriteFile(note, []byte(now))
}

// FollowTo puts a submodule's HEAD at a commit, which it fetches if need be, and returns that commit's Entries. It changes no file.
func (r Repo) FollowTo(ctx context.Context, commit string) (map[string]Entry, error) {
	if r.Detach(ctx, commit) != nil {
		if _, err := r.run(ctx, "fetch", "--quiet", "origin", commit); err != nil {
			return nil, err
		} else if err := r.Detach(ctx, commit); err != nil {
			return nil, err
		}
	}
	return r.Entries(ctx, commit)
}

// WriteDotGit gives an Unlisted checkout a .git, which must not exist, for the programs that run in it. It borrows the repository's
// objects and settings, and has copies of the index and of refs. What is written there is of no consequence.
func (r Repo) WriteDotGit(commit string, refs []FullRef) error {
	var packed strings.Builder
	for _, ref := range refs {
		fmt.Fprintln(&packed, ref.Commit, ref.Name)
	}
	config := "[include]\n\tpath = \"" + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(r.CommonDir) + "/config\"\n" +
		"[core]\n\trepositoryformatversion = 0\n\tbare = false\n\tsparseCheckout = false\n\tfsmonitor = false\n[gc]\n\tauto = 0\n"
	if len(commit) == 64 {
		config += "[core]\n\trepositoryformatversion = 1\n[extensions]\n\tobjectformat = sha256\n"
	}
	files := map[string]string{"HEAD": commit + "\n", "config": config, "packed-refs": packed.String(), "objects/info/alternates": r.CommonDir + "/objects\n"}
	for name, from := range map[string]string{"index": r.GitDir, "shallow": r.CommonDir, "info/exclude": r.CommonDir, "info/attributes": r.CommonDir} {
		if data, err := os.ReadFile(filepath.Join(from, name)); err == nil {
			files[name] = string(data)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	root, err := os.OpenRoot(r.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, folder := range []string{"", "/refs", "/hooks", "/info", "/objects", "/objects/info"} {
		err = errors.Join(err, root.Mkdir(".git"+folder, 0o777))
	}
	for name, text := range files {
		if err == nil {
			err = root.WriteFile(".git/"+name, []byte(text), 0o666)
		}
	}
	if err != nil {
		return err
	}
	return r.At(r.Dir, filepath.Join(r.Dir, ".git")).ShareFilterKeys(r)
}
