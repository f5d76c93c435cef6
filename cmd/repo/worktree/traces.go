package worktree

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"ragtime/cmd/repo/diff"
	"ragtime/cmd/repo/git"
)

// Traces returns the files in which the changes from base to tree may have what was provided, and so perhaps a
// secret: a file of setup's that has been edited, a copy of any provided one, or a key out of one.
func (t *Tree) Traces(ctx context.Context, repo git.Repo, base, tree string) (paths []string, err error) {
	given, _ := t.loadProvided()
	sizes, sums, keys := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, p := range given {
		for _, key := range p.keys {
			keys[key] = true
		}
		if stamp, sum, ok := strings.Cut(p.sum, " "); ok {
			size, _, _ := strings.Cut(stamp, "@")
			sizes[size], sums[sum] = size != "0", true
		}
	}
	// Where the target has changed a file since setup, its version has taken the place of setup's.
	replaced := sync.OnceValue(func() []string {
		paths, _ := t.Git.ChangedPaths(ctx, cmp.Or(t.SetUpAt, t.Base), base) // if that has been pruned, none is known to be
		return paths
	})
	isCopy := func(file string) bool {
		info, err := os.Lstat(file)
		return err == nil && sizes[fmt.Sprint(info.Size())] && sums[sumOf(file, info)]
	}
	changes, err := repo.PathChanges(ctx, base, tree)
	pasted := map[string][]string{} // the files, by key
	if len(keys) > 0 && err == nil {
		change, unread := diff.ReadChange(ctx, repo, base, tree)
		err = cmp.Or(unread, change.EachAdded(ctx, func(path, line string) {
			for word := range strings.FieldsFuncSeq(line, endsKey) {
				if couldBeKey(word) && keys[keySum(word)] {
					pasted[word] = append(pasted[word], path)
				}
			}
		}))
	}
	withKey := map[string]bool{}
	for key, files := range pasted {
		if !repo.HasWord(ctx, base, key) { // else it is no secret, such as the value in a sample that setup has copied
			for _, file := range files {
				withKey[file] = true
			}
		}
	}
	for _, c := range changes {
		isNew, edited := c.Old == git.Entry{}, c.New != git.Entry{} && given.of(c.Path).from == bySetup
		if edited && (isNew || !slices.Contains(replaced(), c.Path)) || isNew && isCopy(filepath.Join(t.Top, c.Path)) || withKey[c.Path] {
			paths = append(paths, c.Path)
		}
	}
	return paths, err
}

// keyPlace matches what follows a name such as API_KEY, the password in a URL, and a text of one word.
var keyPlace = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:key|token|secret|pass|pwd|credential|auth)\w*["']?[ \t]*[=:][ \t]*(?:["']?(?:bearer|basic) )?(\S+)|://[^\s/:]*:([^\s@]+)@|\A\s*(\S+)\s*\z`)
})

// urlHost matches the host in a URL, which is no secret, and captures the login before it.
var urlHost = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`://(.*@)?[^/?]*`) })

// keysIn returns the sums of the keys and passwords in a provided file, which are known by them wherever they are pasted.
func keysIn(file string, info os.FileInfo) (sums []string) {
	const largestSettings = 64 << 10
	if !info.Mode().IsRegular() || info.Size() > largestSettings {
		return nil
	}
	text, _ := os.ReadFile(file) // what cannot be read cannot be pasted
	for _, found := range keyPlace().FindAllStringSubmatch(string(text), -1) {
		for word := range strings.FieldsFuncSeq(urlHost().ReplaceAllString(strings.Join(found[1:], ""), "$1 "), endsKey) {
			if couldBeKey(word) {
				sums = append(sums, keySum(word))
			}
		}
	}
	return sums
}

func endsKey(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("+_-", r)
}

// couldBeKey leaves out the words and names that would turn up in code by chance.
func couldBeKey(word string) bool { return len(word) >= 12 && strings.ContainsAny(word, "0123456789") }

func keySum(key string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(key))) }
