package verbs

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ragtime/cmd/command"
	"ragtime/score"
	"ragtime/term/watch"
)

// treePath reads a path as a user may mean it: from the top of the tree, as a
// path into the mount, or from a working directory in the mount.
func treePath(call *command.Call, arg string) string {
	first, _, _ := strings.Cut(arg, "/")
	isRoot := slices.ContainsFunc(call.App.Score.Namespaces(), func(n score.Namespace) bool { return n.Root == first })
	if !isRoot {
		realHome, _ := filepath.EvalSymlinks(string(call.Home))
		for _, mount := range []string{call.Home.Mount(), filepath.Join(realHome, filepath.Base(call.Home.Mount()))} {
			if rest, ok := strings.CutPrefix(call.Caller.Abs(arg)+"/", mount+"/"); ok {
				return strings.TrimSuffix(rest, "/")
			}
		}
	}
	return strings.TrimPrefix(path.Clean("/"+arg), "/")
}

// treeChanges signals, without ever blocking its sender, that the records, the
// namespaces or the sessions may have changed.
func treeChanges(call *command.Call) (changed <-chan struct{}, cancel func()) {
	signal := watch.NewSignal()
	stopScore := call.App.Score.Watch(func(score.Changes) { signal.Raise() })
	stopAgents := call.App.Agents.Watch(signal.Raise)
	return signal, func() { stopScore(); stopAgents() }
}
