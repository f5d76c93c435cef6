package risk

import (
	"path"
	"slices"

	"ragtime/cmd/repo/git"
	"ragtime/cmd/work/check/scripts"
)

// changedJudges returns those that the base has, and that the work changes. A judge is a script, a make target or
// a package's script that decides whether work passes, or that runs unconfined.
func changedJudges(repo git.Repo, req Request, changed map[string]bool, inBase, inWork func(file string) string) (names []string) {
	find := func(read func(string) string) map[scripts.Part]string {
		f := scripts.NewFinder(read)
		f.Script(req.Check+"\n"+req.Setup, req.Folder)
		for _, command := range repo.FilterCommands() {
			f.Words(command, ".")
		}
		for file := range changed {
			if path.Base(file) == "package.json" {
				f.PackageScripts(path.Dir(file), "test")
			}
		}
		return f.Found
	}
	before, after := find(inBase), find(func(file string) string {
		if changed[file] {
			return inWork(file)
		}
		return inBase(file)
	})
	for judge, text := range before {
		if judge.Name == "" && changed[judge.File] && inBase(judge.File) != "" || judge.Name != "" && text != after[judge] {
			names = append(names, judge.String())
		}
	}
	slices.Sort(names)
	return names
}
