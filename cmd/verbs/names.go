package verbs

import (
	"path"
	"slices"
	"strings"

	"ragtime/cmd/app"
	"ragtime/cmd/command"
	"ragtime/term"
)

func init() {
	declare(command.Spec{Name: "names", Summary: "List what a word can be completed to", Hidden: true}, names)
}

type namesArgs struct {
	Kind  string `arg:"KIND" choices:"session,task,work,state,path,rule"`
	Typed string `arg:"PREFIX"`
}

const maxCompletions = 1000

func names(call *command.Call, args namesArgs) error {
	found := slices.DeleteFunc(namesOfKind(call.App, args), func(name string) bool {
		return !strings.HasPrefix(name, args.Typed) || name != term.SafeLine(name)
	})
	slices.Sort(found)
	for _, name := range slices.Compact(found[:min(len(found), maxCompletions)]) {
		call.Printf("%s\n", name)
	}
	return nil
}

func namesOfKind(a *app.App, args namesArgs) (names []string) {
	switch args.Kind {
	case "session":
		for _, session := range a.Agents.List() {
			names = append(names, session.Name)
		}
	case "work":
		return slices.Concat(namesOfKind(a, namesArgs{Kind: "session"}), namesOfKind(a, namesArgs{Kind: "task"}))
	case "rule":
		for _, rule := range a.Rules.List() {
			names = append(names, rule.Name)
		}
	case "path":
		dir, _ := path.Split(args.Typed)
		return pathsIn(a, dir)
	case "state":
		for _, state := range pathsIn(a, "tasks/") {
			names = append(names, path.Base(state))
		}
	case "task":
		for _, state := range slices.Concat(pathsIn(a, "tasks/"), pathsIn(a, "landing/")) {
			for _, file := range pathsIn(a, state) {
				names = append(names, strings.TrimSuffix(path.Base(file), ".json"))
			}
		}
	}
	return names
}

func pathsIn(a *app.App, dir string) (paths []string) {
	entries, _ := a.Score.ReadDir(strings.TrimSuffix(dir, "/")) // what is not a directory completes to nothing
	for _, entry := range entries {
		if entry.Dir {
			entry.Name += "/"
		}
		paths = append(paths, dir+entry.Name)
	}
	return paths
}
