package review

import (
	"maps"
	"slices"
	"sort"

	"ragtime/cmd/repo/diff"
	"ragtime/term/rescue"
	"ragtime/tui/syntax"
)

// colouredAtOnce bounds the lines that are lexed for the sake of one that is on show.
const colouredAtOnce = 300

// colours is the syntax of the lines that have been on show, as the files are after the work. They are drawn plain until it is known.
type colours struct {
	tree string
	runs map[place][]syntax.Run
	busy bool
}

type place struct {
	path string
	line int
}

func (c *colours) of(f *diff.File, line *diff.Line) []syntax.Run {
	if line.Kind == diff.Removed {
		return nil
	}
	return c.runs[place{f.Path, line.New}]
}

// colourNext starts on the first lines on show that lack their colours. The Render after that takes the next.
func (v *Review) colourNext() {
	c := &v.colours
	if c.tree != v.look.Tree || c.runs == nil {
		c.tree, c.runs = v.look.Tree, map[place][]syntax.Run{}
	}
	at := slices.IndexFunc(v.frame.rowAt, func(i int) bool {
		if i < 0 || v.rows[i].kind != lineRow || v.rows[i].new == nil || v.rows[i].new.Kind == diff.Removed {
			return false
		}
		_, known := c.runs[place{v.listed[v.rows[i].file].Path, v.rows[i].new.New}]
		return !known
	})
	if c.busy || at < 0 {
		return
	}
	r := v.rows[v.frame.rowAt[at]]
	path, runs := v.listed[r.file].Path, c.runs
	hunks := hunksAround(v.listed[r.file].Lines, r.new.New)
	c.busy = true
	v.host.Background(func() func() {
		found := map[place][]syntax.Run{}
		for _, h := range hunks {
			lexed := make([][]syntax.Run, len(h.texts))
			if err := rescue.Call("colouring code", func() error { lexed = syntax.Lines(path, h.texts); return nil }); err != nil {
				v.app.Log.Warn("colour code", "path", path, "error", err)
			}
			for i := range lexed {
				found[place{path, h.first + i}] = lexed[i]
			}
		}
		return func() {
			maps.Copy(runs, found)
			c.busy = false
		}
	})
}

// hunk is lines that follow one another in a file, from the one with the number first.
type hunk struct {
	first int
	texts []string
}

// hunksAround returns the part of a diff that has the line with this number. Parts begin at fixed places, so that none is lexed twice.
func hunksAround(lines []diff.Line, number int) (hunks []hunk) {
	at := sort.Search(len(lines), func(i int) bool { return lines[i].New > number })
	for at--; lines[at].Kind == diff.Removed || lines[at].Kind == diff.Hunk; at-- { // they have the number of the next line
	}
	from := at - at%colouredAtOnce
	for _, line := range lines[from:min(from+colouredAtOnce, len(lines))] {
		if line.Kind == diff.Removed || line.Kind == diff.Hunk {
			continue
		}
		if n := len(hunks); n == 0 || hunks[n-1].first+len(hunks[n-1].texts) != line.New {
			hunks = append(hunks, hunk{first: line.New})
		}
		hunks[len(hunks)-1].texts = append(hunks[len(hunks)-1].texts, line.Text)
	}
	return hunks
}
