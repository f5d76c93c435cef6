package task

import (
	"path"
	"slices"

	"ragtime/score"
)

// Root is the namespace in which tasks are made.
const Root = "tasks"

// Directory is where the tasks of one state show. Its Name is the state's.
type Directory struct {
	score.Dir
	Root, Path string
}

// Directories returns those under tasks/ and, before done, one for each state that only another root shows, such as landing/.
func Directories(namespaces []score.Namespace) []Directory {
	var own, others []Directory
	for _, ns := range namespaces {
		for _, dir := range ns.Dirs {
			d := Directory{dir, ns.Root, path.Join(ns.Root, dir.Name)}
			if ns.Root == Root {
				own = append(own, d)
			} else if d.Name, _ = dir.Filter["state"].(string); d.Name != "" && ns.Table == Table && ns.DynKey == nil {
				others = append(others, d)
			}
		}
	}
	if own == nil {
		return nil
	}
	at := slices.IndexFunc(own, func(d Directory) bool { return d.Name == Done })
	if at < 0 {
		at = len(own)
	}
	for _, other := range others {
		if !slices.ContainsFunc(own, func(d Directory) bool { return d.Name == other.Name || d.Filter["state"] == other.Name }) {
			own, at = slices.Insert(own, at, other), at+1
		}
	}
	return own
}
