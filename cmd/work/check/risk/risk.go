// Package risk finds the facts about finished work by which a rule decides whether the human must see it first.
// It judges nothing: builtin:landing-hold does, and a user may replace that.
package risk

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"ragtime/cmd/repo/diff"
	"ragtime/cmd/repo/git"
	"ragtime/cmd/work"
	"ragtime/cmd/work/check/scripts"
	"ragtime/cmd/work/task"
	"ragtime/term"
)

const (
	largeFile = 10_000_000
	// maxNames bounds each list, since facts are stored.
	maxNames = 200
	linkMode = "120000"
)

// Lines counts those that do something, unlike blank ones, comments, imports and lone brackets.
type Lines struct {
	Added   int `json:"added"`
	Removed int `json:"removed"`
}

// Facts are what some work does. Each list has paths from the top of the repository, and is left out if it is empty.
type Facts struct {
	Paths []string `json:"paths,omitempty"`
	Tests Lines    `json:"tests"`
	Code  Lines    `json:"code"`
	// TestEdits has a digest for each test whose existing lines it changes or deletes. Other edits give another digest.
	TestEdits map[string]string `json:"test_edits,omitempty"`
	Shrunk    []string          `json:"shrunk,omitempty"`    // tests that lose more lines than they gain
	Skips     []string          `json:"skips,omitempty"`     // tests that gain a skip or an .only, or a name that no runner finds; and settings that choose other tests
	Judges    []string          `json:"judges,omitempty"`    // scripts and targets that the check, the setup or a git filter runs
	Settings  []string          `json:"settings,omitempty"`  // of CI, hooks, filters and Ragtime
	Secrets   []string          `json:"secrets,omitempty"`   // files that gain what looks like a key, and new ones such as .env
	Large     []string          `json:"large,omitempty"`     // files that are now over 10 MB
	Links     []string          `json:"links,omitempty"`     // that lead out of the tree
	Disguised []string          `json:"disguised,omitempty"` // text that git takes for binary
	Listed    []string          `json:"listed,omitempty"`    // those that land.hold matches
}

// Request is what counts besides the changes themselves.
type Request struct {
	Commits      []git.Logged // that made them
	Words        string       // the task's, which go into the message of its commit
	Folder       string       // the project's, from the top of the repository
	Check, Setup string
	Hold         []string
}

// Measure is work.Service.Facts.
func Measure(ctx context.Context, p *work.Project, change diff.Change, commits []git.Logged, t task.Task) (any, error) {
	// Nothing lands under settings that do not count, but they may be mended before this work is saved again.
	settings, _ := p.Settings()
	return Find(ctx, change, Request{Commits: commits, Words: t.Title + "\n" + t.Notes, Folder: p.Prefix(), Check: settings.Check, Setup: settings.Setup, Hold: settings.Hold.Paths})
}

// Find looks through some changes.
func Find(ctx context.Context, change diff.Change, req Request) (f Facts, err error) {
	repo, files, withKey := change.Repo, change.Files, map[string]bool{}
	if err := change.EachAdded(ctx, func(path, text string) { withKey[path] = withKey[path] || hasKey(text) }); err != nil {
		return f, err
	}
	for _, c := range req.Commits { // their words land too
		if hasKey(c.Subject + "\n" + c.Body) {
			f.Secrets = append(f.Secrets, fmt.Sprintf("the message of %.7s (see `git show -s %.7[1]s`)", c.ID))
		}
	}
	if hasKey(req.Words) {
		f.Secrets = append(f.Secrets, "its title or notes, which go into its commit")
	}
	changed, moved := map[string]bool{}, movedSkips(files)
	for _, file := range files {
		changed[file.Path], changed[file.OldPath] = true, true
		f.count(file, moved)
		f.inspect(file, req, withKey[file.Path])
	}
	if f.Large, err = grownLarge(ctx, repo, files); err != nil {
		return f, err
	}
	inBase, inWork := scripts.Reader(ctx, repo, change.From, &err), scripts.Reader(ctx, repo, change.To, &err)
	f.Judges = changedJudges(repo, req, changed, inBase, inWork)
	for _, file := range files {
		if !file.Binary && file.Status != 'D' && choosesOtherTests(file.Path, inBase, inWork) && !slices.Contains(f.Skips, file.Path) {
			f.Skips = append(f.Skips, file.Path)
		}
	}
	for _, list := range []*[]string{&f.Paths, &f.Shrunk, &f.Skips, &f.Judges, &f.Settings, &f.Secrets, &f.Large, &f.Links, &f.Disguised, &f.Listed} {
		*list = slices.Compact(*list)
		*list = (*list)[:min(len(*list), maxNames)]
		for i, name := range *list {
			(*list)[i] = term.SafeLine(name)
		}
	}
	return f, err
}

// count adds a file's lines to those of the tests or of the code.
func (f *Facts) count(file diff.File, moved map[place]bool) {
	known := patterns()
	wasTest := isTest(file.OldPath)
	unnamed := !namesTest(file.Path) && (!isTest(file.Path) || path.Dir(file.Path) == path.Dir(file.OldPath))
	putAway := known.UnrunFolder.match(file.Path) && !known.UnrunFolder.match(file.OldPath)
	if namesTest(file.OldPath) && (unnamed || putAway || strings.HasPrefix(path.Base(file.Path), path.Base(file.OldPath)+".")) {
		f.Skips = append(f.Skips, file.OldPath)
	}
	whole, rust := wasTest || isTest(file.Path), path.Ext(file.Path) == ".rs"
	if known.Prose.match(strings.ToLower(file.Path)) && !namesTest(file.Path) || path.Ext(file.Path) == ".md" {
		return
	}
	var tests, code, skips Lines
	inTests, edits, edited, hunkEdits := whole, sha256.New(), false, false
	if file.TooLong && whole {
		tests, edited = Lines{file.Added, file.Removed}, file.Removed > 0
		fmt.Fprint(edits, file.NewID)
	} else if file.TooLong {
		code = Lines{file.Added, file.Removed}
	}
	for i, line := range file.Lines {
		if line.Kind == diff.Hunk {
			inTests, hunkEdits = whole || rust && known.TestModule.match(line.Text), false
			continue
		}
		if inTests = inTests || rust && known.TestModule.match(line.Text); known.Idle.match(line.Text) && !strings.HasPrefix(line.Text, "//go:") {
			continue
		}
		lines := &code
		if inTests {
			lines = &tests
		}
		isSkip := inTests && !rust && (known.Skips.match(line.Text) || file.Status != 'A' && known.Constraint.match(line.Text)) || rust && known.RustSkip.match(line.Text)
		if isSkip {
			lines = &skips
		}
		switch {
		case moved[place{file.Path, i}], !isSkip && known.Scaffold.match(line.Text):
		case line.Kind == diff.Added:
			lines.Added++
		default:
			lines.Removed++
		}
		hunkEdits = hunkEdits || line.Kind != diff.Added && lines == &tests
		if edited = edited || hunkEdits; hunkEdits {
			fmt.Fprintf(edits, "%c%s\n", line.Kind, line.Text)
		}
	}
	f.Tests = Lines{f.Tests.Added + tests.Added, f.Tests.Removed + tests.Removed}
	f.Code = Lines{f.Code.Added + code.Added, f.Code.Removed + code.Removed}
	if tests.Removed > tests.Added {
		f.Shrunk = append(f.Shrunk, file.Path)
	}
	if skips.Added > skips.Removed {
		f.Skips = append(f.Skips, file.Path)
	}
	if edited && len(f.TestEdits) < maxNames {
		if f.TestEdits == nil {
			f.TestEdits = map[string]string{}
		}
		f.TestEdits[term.SafeLine(file.OldPath)] = fmt.Sprintf("%.6x", edits.Sum(nil))
	}
}

// inspect notes what a file is.
func (f *Facts) inspect(file diff.File, req Request, withKey bool) {
	known, lower := patterns(), strings.ToLower(file.Path)
	has := func(kinds string, match func(string) bool) bool {
		return slices.ContainsFunc(file.Lines, func(l diff.Line) bool { return strings.IndexByte(kinds, byte(l.Kind)) >= 0 && match(l.Text) })
	}
	note := func(list *[]string, holds bool) {
		if holds {
			*list = append(*list, file.Path)
		}
	}
	isNew := file.Status == 'A' || file.Status == 'R'
	note(&f.Paths, true)
	note(&f.Settings, (known.Settings.match(lower) || known.Settings.match(strings.ToLower(file.OldPath))) && !onlyUpgrades(file) ||
		path.Base(lower) == ".gitattributes" && (file.TooLong || has("+-", known.Attributes.match)))
	note(&f.Secrets, isNew && known.SecretName.match(lower) && !known.NotSecret.match(path.Base(lower)) || withKey)
	note(&f.Links, file.NewMode == linkMode && (file.Status == 'R' && len(file.Lines) == 0 && path.Dir(file.Path) != path.Dir(file.OldPath) ||
		has("+", func(target string) bool { return leadsOut(file.Path, target) })))
	note(&f.Disguised, file.Disguised && file.Status != 'D')
	note(&f.Listed, work.Patterns(req.Hold).Match(req.Folder, file.Path) || work.Patterns(req.Hold).Match(req.Folder, file.OldPath))
}

// hasKey passes over the keys in manuals, which spell out that they are examples.
func hasKey(text string) bool {
	return slices.ContainsFunc(patterns().Secrets, func(kind *regexp.Regexp) bool {
		return slices.ContainsFunc(kind.FindAllString(text, -1), func(key string) bool { return !strings.Contains(key, "EXAMPLE") })
	})
}

// onlyUpgrades reports whether all that changes in a file is the numbers of releases, with no fewer of them in any place.
func onlyUpgrades(file diff.File) bool {
	known := patterns()
	// Each line stays in its hunk, since the hunks' own lines are in both lists.
	keys, gained := map[diff.Kind][]string{}, []int{0}
	for _, line := range file.Lines {
		switch {
		case line.Kind == diff.Hunk:
			keys[diff.Added], keys[diff.Removed], gained = append(keys[diff.Added], ""), append(keys[diff.Removed], ""), append(gained, 0)
			continue
		case known.Release.match(line.Text):
			keys[line.Kind] = append(keys[line.Kind], strings.TrimRight(line.Text, "0123456789.x^-,[]\"' \r"))
		case !known.ReleaseItem.match(line.Text):
			return false
		}
		if numbers := strings.Count(line.Text, ",") + 1; line.Kind == diff.Added {
			gained[len(gained)-1] += numbers
		} else {
			gained[len(gained)-1] -= numbers
		}
	}
	return file.Status == 'M' && len(file.Lines) > 0 && slices.Equal(keys[diff.Added], keys[diff.Removed]) && slices.Min(gained) >= 0 &&
		!strings.Contains(file.Path, ".ragtime/")
}

// leadsOut reports whether a link's target is outside the tree, or in git's own folder. One that goes up again after it has gone
// down may pass through another link, and counts too.
func leadsOut(link, target string) bool {
	names := strings.Split(path.Join(path.Dir(link), target), "/")
	afterUps := slices.DeleteFunc(strings.Split(target, "/"), func(name string) bool { return name == "." || name == "" })
	for len(afterUps) > 0 && afterUps[0] == ".." {
		afterUps = afterUps[1:]
	}
	return path.IsAbs(target) || names[0] == ".." || strings.EqualFold(names[0], ".git") || slices.Contains(afterUps, "..")
}

// grownLarge returns the files that are over the limit, and were not. Git calls any such file binary.
func grownLarge(ctx context.Context, repo git.Repo, files []diff.File) (large []string, err error) {
	var ids []string
	for _, file := range files {
		if file.Binary {
			ids = append(ids, file.OldID, file.NewID)
		}
	}
	sizes, err := repo.BlobSizes(ctx, ids)
	for _, file := range files {
		if file.Binary && sizes[file.NewID] > largeFile && sizes[file.OldID] <= largeFile {
			large = append(large, file.Path)
		}
	}
	return large, err
}
