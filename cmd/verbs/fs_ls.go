package verbs

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"

	"ragtime/cmd/command"
	"ragtime/score"
	"ragtime/term"
)

type fsLsArgs struct {
	Paths []string `arg:"PATH" optional:"true" complete:"path"`
	command.Query
}

type fsLsRow struct {
	Name string `json:"name"`
	Path string `json:"path"`
	Dir  bool   `json:"dir"`
}

func init() {
	declare(command.Spec{
		Name: "fs ls", Summary: "List a directory of the tree", Starts: true, Repeats: true,
		Help: "The fs commands need no mount. A PATH starts at the top of the tree, as in tasks/inbox, or leads into the mount.",
	}, fsLs)
}

func fsLs(call *command.Call, args fsLsArgs) error {
	if len(args.Paths) == 0 {
		args.Paths = []string{"."}
	}
	out := bufio.NewWriter(call.Stdout)
	list := command.JSONList{Out: out}
	for _, arg := range args.Paths {
		dir, entries, err := fsLsEntries(call.App.Score, treePath(call, arg))
		for _, e := range entries {
			row := fsLsRow{Name: e.Name, Path: path.Join(dir, e.Name), Dir: e.Dir}
			switch {
			case err != nil:
			case args.JSON:
				err = list.Add(row)
			case len(args.Paths) > 1:
				_, err = fmt.Fprintln(out, term.SafeLine(row.Path))
			default:
				_, err = fmt.Fprintln(out, term.SafeLine(row.Name))
			}
		}
		if err != nil {
			return errors.Join(err, out.Flush())
		}
	}
	if args.JSON {
		_ = list.Close() // the writer keeps its error
	}
	return out.Flush()
}

// fsLsEntries returns a directory's entries in order, or the one entry that a file is.
func fsLsEntries(s *score.Score, p string) (dir string, entries []score.DirEntry, err error) {
	info, err := s.Stat(p)
	if err != nil || !info.Dir {
		return path.Dir(p), []score.DirEntry{{Name: info.Name}}, err
	}
	entries, err = s.ReadDir(p)
	slices.SortFunc(entries, func(a, b score.DirEntry) int { return cmp.Compare(a.Name, b.Name) })
	return p, entries, err
}
