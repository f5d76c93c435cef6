package review

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"ragtime/cmd/repo/diff"
	"ragtime/tui/theme"
)

// listed is a file in the list: one that changed, or that only has notes.
type listed struct {
	*diff.File
	row, notes        int
	generated, folded bool
}

// branch is a row of the tree of files.
type branch struct {
	depth int
	name  string
	file  int // in listed, or -1 for a folder
}

// readingOrder has the files that someone wrote first and, in each folder, its own files before its folders.
func (v *Review) readingOrder() []*diff.File {
	type sortable struct {
		*diff.File
		folder string
	}
	var own, generated []sortable
	for i := range v.files {
		f := sortable{&v.files[i], strings.ReplaceAll(path.Dir("/"+v.files[i].Path), "/", "\x00")}
		if v.isGenerated(f.File) {
			generated = append(generated, f)
		} else {
			own = append(own, f)
		}
	}
	var files []*diff.File
	for _, group := range [][]sortable{own, generated} {
		slices.SortStableFunc(group, func(a, b sortable) int { return cmp.Compare(a.folder, b.folder) })
		for _, f := range group {
			files = append(files, f.File)
		}
	}
	return files
}

func (v *Review) isGenerated(f *diff.File) bool { return v.generated[f.Path] || f.LooksGenerated() }

// toggleFold shows or hides the lines of the cursor's file.
func (v *Review) toggleFold() {
	f := v.listed[v.here().file]
	if v.folds == nil {
		v.folds = map[string]bool{}
	}
	v.folds[f.Path], v.cursor = !f.folded, f.row
	v.top = min(v.top, v.cursor)
	v.show(v.shown)
}

// tree sets files under their folders. A folder that holds only another shares its row.
func tree(files []listed) (rows []branch) {
	var add func(from, to, depth int, prefix string)
	add = func(from, to, depth int, prefix string) {
		for from < to {
			first, _, inFolder := strings.Cut(files[from].Path[len(prefix):], "/")
			if !inFolder {
				rows, from = append(rows, branch{depth, first, from}), from+1
				continue
			}
			end, folder := from, files[from].Path[:strings.LastIndexByte(files[from].Path, '/')+1]
			for ; end < to && strings.HasPrefix(files[end].Path, prefix+first+"/"); end++ {
				for !strings.HasPrefix(files[end].Path, folder) {
					folder = folder[:strings.LastIndexByte(folder[:len(folder)-1], '/')+1]
				}
			}
			rows = append(rows, branch{depth, folder[len(prefix):], -1})
			add(from, end, depth+1, folder)
			from = end
		}
	}
	for from, to := 0, 0; from < len(files); from = to {
		for to < len(files) && files[to].generated == files[from].generated {
			to++
		}
		if files[from].generated {
			rows = append(rows, branch{0, "generated", -1})
			add(from, to, 1, "")
		} else {
			add(from, to, 0, "")
		}
	}
	return rows
}

// treeWidth is what the longest row would like.
func treeWidth(rows []branch) (width int) {
	const besideName = 17
	for _, b := range rows {
		width = max(width, b.depth+len(b.name)+besideName)
	}
	return width
}

// fileList draws the tree or, in the few rows above a diff, the files by their whole paths.
func (v *Review) fileList(t *theme.Theme, asTree bool) (lines []theme.Line) {
	rows, width, chosen := v.tree, v.frame.list.Dx(), v.here().file
	if !asTree {
		rows = make([]branch, len(v.listed))
		for i, f := range v.listed {
			rows[i] = branch{0, f.Path, i}
		}
	}
	at := slices.IndexFunc(rows, func(b branch) bool { return b.file == chosen && chosen >= 0 })
	v.listScroll.Window(max(at-1, 0), len(rows), v.frame.list.Dy()) // its folder too, if there is room
	from, to := v.listScroll.Window(at, len(rows), v.frame.list.Dy())
	v.frame.branches = rows[from:to]
	for _, b := range rows[from:to] {
		left := theme.Line{theme.Space(2), theme.Space(b.depth)}
		if b.file < 0 {
			lines = append(lines, append(left, theme.S(t.Muted, cutLeft(b.name, width-left.Width()-1))))
			continue
		}
		f := v.listed[b.file]
		right := append(size(t, f.File), theme.Space(1))
		if f.folded && asTree {
			right = right[len(right)-1:] // its name matters more
		}
		if f.notes > 0 {
			right = slices.Insert(right, 0, theme.S(t.Warn, fmt.Sprint(" ✎", f.notes)))
		}
		left = slices.Concat(left, theme.Line{status(t, f.File)}, pathLine(t, b.name, max(width-left.Width()-3-right.Width(), 2)))
		if b.file == chosen {
			left[0], left[len(left)-1].Style = theme.S(t.Accent, "▸ "), t.Strong
		} else if f.folded {
			left[len(left)-1].Style = t.Muted
		}
		line := theme.Spread(left, right, width)
		if b.file == chosen && v.inList {
			line = line.On(t.Selected)
		}
		lines = append(lines, line)
	}
	return lines
}

func (v *Review) listRule(t *theme.Theme, width int) theme.Line {
	if shown := v.frame.branches; len(shown) > 0 && shown[len(shown)-1].file < len(v.listed)-1 {
		line := theme.Line{t.Rule(3), theme.S(t.Muted, fmt.Sprintf(" %d more ", len(v.listed)-1-shown[len(shown)-1].file))}
		return append(line, t.Rule(width-line.Width()))
	}
	return theme.Line{t.Rule(width)}
}

// cutLeft gives up the start of a path that is too long, since its end tells more.
func cutLeft(name string, width int) string {
	name = theme.Clean(diff.Spelled(name))
	if extra := ansi.StringWidth(name) - width; extra > 0 {
		return ansi.TruncateLeft(name, extra+1, "…")
	}
	return name
}

func pathLine(t *theme.Theme, name string, width int) theme.Line {
	dir, base := path.Split(cutLeft(name, width))
	return theme.Line{theme.S(t.Muted, dir), theme.S(t.Text, base)}
}

func pathsOf(files []diff.File) (paths []string) {
	for _, f := range files {
		paths = append(paths, f.Path)
	}
	return paths
}
