package review

import (
	"cmp"
	"regexp"
	"slices"

	"ragtime/cmd/repo/diff"
	"ragtime/cmd/work/review"
	"ragtime/tui/view"
)

// layout is how the two sides of a change are set.
type layout int

const (
	byWidth layout = iota
	oneColumn
	twoColumns
)

// page is the diff as rows, and the reader's place in them. A row may take several lines of the screen.
type page struct {
	layout layout
	split  bool // the rows are laid out side by side
	rows   []row
	listed []listed
	tree   []branch
	folds  map[string]bool // by path, what the reader has folded or unfolded

	cursor, top int
	onOld       bool // the cursor is on the left of a row that has two sides
	inList      bool // the keys move through the files
	query       string
	pattern     *regexp.Regexp // of the last query that was drawn
	listScroll  view.Scroll
	frame       frame
}

type rowKind byte

const (
	fileRow rowKind = iota
	remarkRow
	hunkRow
	lineRow
	noteRow
)

type row struct {
	kind rowKind
	file int // in listed, or -1 for a note on all the work
	// A lineRow has old, new or both. In one column, or on an unchanged line, both are the same.
	old, new *diff.Line
	note     *review.Placed
	apart    bool // the note's line is not above it
}

// layOut makes the rows from the files and the notes.
func (v *Review) layOut() {
	notes := map[string][]*review.Placed{}
	for i := range v.placed {
		notes[v.pathOf(v.placed[i])] = append(notes[v.pathOf(v.placed[i])], &v.placed[i])
	}
	v.rows, v.listed = v.rows[:0], nil
	for _, n := range notes[""] {
		v.rows = append(v.rows, row{kind: noteRow, file: -1, note: n, apart: true})
	}
	delete(notes, "")
	for _, f := range v.readingOrder() {
		v.addFile(f, notes[f.Path])
		delete(notes, f.Path)
	}
	for _, n := range v.placed {
		if path := v.pathOf(n); notes[path] != nil {
			v.addFile(&diff.File{Path: path, OldPath: path, Status: unchanged}, notes[path])
			delete(notes, path)
		}
	}
	v.tree = tree(v.listed)
}

// unchanged is the status of a file that is listed only for its notes.
const unchanged = '='

func (v *Review) pathOf(n review.Placed) string {
	if i := slices.IndexFunc(v.files, func(f diff.File) bool { return n.OldSide && f.OldPath == n.At.Path }); i >= 0 {
		return v.files[i].Path
	}
	return n.At.Path
}

func (v *Review) addFile(f *diff.File, notes []*review.Placed) {
	file, generated := len(v.listed), v.isGenerated(f)
	folded, chosen := v.folds[f.Path]
	if !chosen {
		folded = generated && len(notes) == 0
	}
	folded = folded && len(f.Lines) > 0
	v.listed = append(v.listed, listed{f, len(v.rows), len(notes), generated, folded})
	v.rows = append(v.rows, row{kind: fileRow, file: file})
	if remark(v.listed[file]) != "" {
		v.rows = append(v.rows, row{kind: remarkRow, file: file})
	}
	addNotes := func(apart bool, wanted func(n *review.Placed) bool) {
		notes = slices.DeleteFunc(notes, func(n *review.Placed) bool {
			if wanted(n) {
				v.rows = append(v.rows, row{kind: noteRow, file: file, note: n, apart: apart})
			}
			return wanted(n)
		})
	}
	add := func(old, new *diff.Line) {
		v.rows = append(v.rows, row{kind: lineRow, file: file, old: old, new: new})
		addNotes(false, func(n *review.Placed) bool {
			if n.OldSide {
				return old != nil && old.Kind != diff.Added && old.Old == n.At.Line
			}
			return new != nil && new.Kind != diff.Removed && new.New == n.At.Line
		})
	}
	addNotes(false, func(n *review.Placed) bool { return n.At.Line == 0 })
	for i := 0; i < len(f.Lines) && !folded; i++ {
		switch line := &f.Lines[i]; {
		case line.Kind == diff.Hunk:
			addNotes(true, func(n *review.Placed) bool {
				return n.OldSide && n.At.Line < line.Old || !n.OldSide && n.At.Line < line.New
			})
			if line.Old > 1 || line.New > 1 { // else no lines are left out above it
				v.rows = append(v.rows, row{kind: hunkRow, file: file, new: line})
			}
		case line.Kind == diff.Same || !v.twoSided(f):
			add(line, line)
		default:
			i = sideBySide(f.Lines, i, add) - 1
		}
	}
	addNotes(true, func(*review.Placed) bool { return true })
}

// twoSided leaves the whole width to a file that is all new or all gone.
func (v *Review) twoSided(f *diff.File) bool { return v.split && f.Status != 'A' && f.Status != 'D' }

// sideBySide adds the run of changed lines at i, each beside its twin, and returns where it ends.
func sideBySide(lines []diff.Line, i int, add func(old, new *diff.Line)) int {
	o, firstNew, end := diff.Run(lines, i)
	for n := firstNew; o < firstNew || n < end; {
		oldAlone, newAlone := o < firstNew && lines[o].Twin == 0, n < end && lines[n].Twin == 0
		switch {
		case oldAlone == newAlone:
			add(&lines[o], &lines[n])
			o, n = o+1, n+1
		case oldAlone:
			add(&lines[o], nil)
			o++
		default:
			add(nil, &lines[n])
			n++
		}
	}
	return end
}

// here is the cursor's row. With no rows it is one that has nothing.
func (v *Review) here() row {
	if len(v.rows) == 0 {
		return row{kind: remarkRow, file: -1}
	}
	return v.rows[v.cursor]
}

// line is the one that the cursor is on, or nil.
func (v *Review) line() *diff.Line {
	switch r := v.here(); {
	case r.kind != lineRow:
		return nil
	case v.onOld:
		return cmp.Or(r.old, r.new)
	default:
		return cmp.Or(r.new, r.old)
	}
}

// bookmark is the reader's place, in terms that outlast the rows.
type bookmark struct {
	path, note string
	old, new   int // the numbers of the line that the cursor is on, or under
	below      int // how many rows the cursor is below the top
}

func (v *Review) bookmark() (b bookmark) {
	r := v.here()
	if b.below = v.cursor - v.top; r.note != nil {
		b.note = r.note.ID
	}
	if r.file >= 0 {
		b.path = v.listed[r.file].Path
		for i := v.cursor; i > v.listed[r.file].row && b.new == 0; i-- {
			if line := cmp.Or(v.rows[i].new, v.rows[i].old); line != nil {
				b.old, b.new = line.Old, line.New
			}
		}
	}
	return b
}

func (v *Review) returnTo(b bookmark) {
	v.cursor = slices.IndexFunc(v.rows, func(r row) bool { return r.note != nil && r.note.ID == b.note })
	if file := slices.IndexFunc(v.listed, func(f listed) bool { return f.Path == b.path }); v.cursor < 0 && file >= 0 {
		v.cursor = v.listed[file].row
		for i := v.cursor; b.new > 0 && i < len(v.rows) && v.rows[i].file == file; i++ {
			if line := cmp.Or(v.rows[i].new, v.rows[i].old); v.rows[i].kind == lineRow {
				if v.cursor = i; line.New > b.new || line.New == b.new && (line.Old >= b.old || line.Kind != diff.Removed) {
					break
				}
			}
		}
	}
	v.cursor = max(v.cursor, 0)
	v.top = max(v.cursor-b.below, 0)
}
