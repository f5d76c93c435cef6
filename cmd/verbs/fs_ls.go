package verbs

import (
	"bufio"
	"cmp"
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
		Name: "fs ls", Summary: "List a directory of the tree", Starts: true,
		Help: "The fs commands need no mount. A PATH starts at the top of the tree, as in tasks/inbox, or leads into the mount.",
	}, fsLs)
}

func fsLs(call *command.Call, args fsLsArgs) error {
	if len(args.Paths) == 0 {
		args.Paths = []string{"."}
	}
	var rows []fsLsRow
	for _, arg := range args.Paths {
		listed, err := fsLsRows(call.App.Score, treePath(call, arg))
		if err != nil {
			return err
		}
		rows = append(rows, listed...)
	}
	if args.JSON {
		return call.PrintJSON(rows)
	}
	out := bufio.NewWriter(call.Stdout)
	for _, row := range rows {
		name := row.Name
		if len(args.Paths) > 1 {
			name = row.Path
		}
		fmt.Fprintln(out, term.SafeLine(name))
	}
	return out.Flush()
}

func fsLsRows(s *score.Score, dir string) ([]fsLsRow, error) {
	info, err := s.Stat(dir)
	if err != nil || !info.Dir {
		return []fsLsRow{{Name: info.Name, Path: dir}}, err
	}
	entries, err := s.ReadDir(dir)
	rows := make([]fsLsRow, len(entries))
	for i, e := range entries {
		rows[i] = fsLsRow{Name: e.Name, Path: path.Join(dir, e.Name), Dir: e.Dir}
	}
	slices.SortFunc(rows, func(a, b fsLsRow) int { return cmp.Compare(a.Name, b.Name) })
	return rows, err
}
