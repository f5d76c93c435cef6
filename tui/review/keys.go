package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"ragtime/cmd/repo/diff"
	"ragtime/tui/checklog"
	"ragtime/tui/dialog"
	"ragtime/tui/pager"
	"ragtime/tui/view"
	"ragtime/tui/viewkeys"
)

// contexts are the steps of + and -. The last is the whole file.
var contexts = []int{0, usualContext, 10, 30, 1 << 20}

func (v *Review) keys() view.Bindings {
	back := view.Bind("esc q", "back", v.leave)
	switch {
	case v.look == nil:
		return view.Bindings{back}
	case v.inList:
		back = view.Bind("esc", "back", func() { v.inList = false })
	case v.query != "":
		back = view.Bind("esc", "end search", func() { v.query = "" })
	}
	return slices.Concat(v.noteKeys(), v.verdictKeys(), v.showKeys(), v.toolKeys(), v.moveKeys(),
		view.Bindings{viewkeys.Sheet(v.host, v.keys), back, view.Bind("q", "", v.leave)})
}

// pair binds two keys that go back and on.
func pair(back, on, help string, step func(by int)) view.Binding {
	return view.Binding{Keys: back + " " + on, Hint: view.Hint{Key: back + " " + on}, Help: help, Do: func(key string) {
		if key == back {
			step(-1)
		} else {
			step(1)
		}
	}}
}

func (v *Review) moveKeys() view.Bindings {
	keys := view.Bindings{
		view.Bind("tab", "files", func() { v.inList = !v.inList && len(v.listed) > 0 }).Explain("between the files and the diff"),
		view.Bind("/", "search", v.search).Explain("search the lines, names and notes"),
		pair("N", "n", "previous, next match", v.findNext),
		pair("[", "]", "previous, next file", v.stepFile),
		pair("K", "J", "previous, next change", func(by int) { v.seek(by, "change", v.startsChange) }),
		pair(",", ".", "previous, next note", func(by int) { v.seek(by, "note", func(i int) bool { return v.rows[i].note != nil }) }),
		pair("b", "space", "a screen up, down", v.turnPage),
		pair("pgup", "pgdown", "", v.turnPage),
	}
	if v.here().file >= 0 {
		keys = append(keys, view.Bind("z", "", v.toggleFold).Explain("fold this file, or unfold it"))
	}
	if v.inList {
		return slices.Concat(view.Bindings{view.Bind("enter l right", "", func() { v.inList = false })}, view.Motion(10, v.stepFile), keys)
	}
	side := func(by int) { v.onOld = by < 0 }
	return slices.Concat(keys, view.Bindings{pair("h", "l", "the old side, the new", side), pair("left", "right", "", side)},
		view.Motion(len(v.frame.rowAt)/2, v.step))
}

func (v *Review) showKeys() (keys view.Bindings) {
	idle := func(do func()) func() {
		return func() {
			if v.busy == "" {
				do()
			}
		}
	}
	if v.from != v.look.Base {
		keys = append(keys, view.Bind("s", "whole diff", idle(func() { v.reshow(v.look.Base, v.context) })))
	} else if v.look.Earlier != "" {
		keys = append(keys, view.Bind("s", "since last look", idle(func() { v.reshow(v.look.Earlier, v.context) })))
	}
	keys = append(keys,
		view.Bind(">", "next", idle(func() { v.next("") })).Explain("leave this for later, and go to the next that waits"),
		view.Bind("r", "", idle(func() { v.open(v.look.Name) })).Explain("read the changes again"),
		pair("-", "+", "less, more of the lines around a change", func(by int) {
			idle(func() { v.reshow(v.from, contexts[view.Clamp(slices.Index(contexts, v.context)+by, len(contexts))]) })()
		}),
		view.Bind("|", "", func() {
			if v.layout = twoColumns; v.split {
				v.layout = oneColumn
			}
		}).Explain("side by side, or not"),
		view.Bind("i", "", v.showBrief).Explain("all of what was asked, the notes, the answer and the holds"),
		view.Bind("w", "", v.showWhole).Explain("the whole of a long line or note"),
	)
	for _, log := range checklog.Key(v.app, v.host, v.brief.Task) {
		log.Keys, log.Hint.Key = "T", "T" // c writes a note here
		keys = append(keys, log)
	}
	return append(keys, viewkeys.Pane(v.host, v.look.Author())...)
}

func (v *Review) verdictKeys() view.Bindings {
	back := v.verdictKey("R", "return", v.sendBack).Explain("send the notes to the agent")
	if v.look.ShellID != "" || v.look.Task != "" && v.look.State().Landing == nil { // it is where it belongs already
		return view.Bindings{back}
	}
	lands := "land"
	if len(v.look.Held) > 0 {
		lands = "approve"
	}
	return view.Bindings{
		v.verdictKey("L", lands, func() { v.land(false) }).Explain("land it, as it is shown; that approves what it is held for"),
		back,
		v.verdictKey("D", "discard", v.discard).Explain("throw it away; it can be got back"),
		v.verdictKey("P", "propose", func() { v.land(true) }).Explain("propose it as a pull request"),
		view.Bind("S", "", v.editSubject).Explain("edit the subject of its commit"),
	}
}

func (v *Review) noteKeys() view.Bindings {
	whole := view.Bind("C", "", func() { v.writeNote("note on all of it", nil, nil) }).Explain("a note on all the work")
	r := v.here()
	switch {
	case v.inList || r.file < 0 && r.note == nil:
		return view.Bindings{whole}
	case r.note == nil:
		return view.Bindings{view.Bind("c enter", "note", v.noteHere).Explain("a note on this line or file"), whole}
	}
	look, note := v.look, r.note.Note
	remove := view.Bind("x", "delete", func() {
		v.host.Fail(look.Delete(note))
		v.refresh()
	}).Explain("delete this note")
	edit := func() { v.editNote("note", note.Text, func(text string) error { return look.Reword(note, text) }) }
	return view.Bindings{view.Bind("e c enter", "edit", edit).Explain("edit this note; one that was sent goes again"), remove, whole}
}

func (v *Review) noteHere() {
	file, line := v.listed[v.here().file].File, v.line()
	label := "note on this file"
	if line != nil && line.Kind == diff.Removed {
		label = fmt.Sprint("note on removed line ", line.Old)
	} else if line != nil {
		label = fmt.Sprint("note on line ", line.New)
	}
	v.writeNote(label, file, line)
}

func (v *Review) writeNote(label string, file *diff.File, line *diff.Line) {
	look, from := v.look, v.from
	v.editNote(label, "", func(text string) error { return look.Add(from, file, line, text) })
}

// editNote asks again if the note is refused, so that nothing typed is lost.
func (v *Review) editNote(label, text string, save func(string) error) {
	dialog.Compose(v.host, label, text, func(text string) {
		if text = strings.TrimSpace(text); text == "" {
			return
		}
		if err := save(text); err != nil {
			v.host.Fail(err)
			v.editNote(label, text, save)
		} else {
			v.refresh()
		}
	})
}

func (v *Review) showWhole() {
	if note := v.here().note; note != nil {
		pager.Note{Heading: cmp.Or(note.Where(), "Note"), Body: pager.Text(note.Text)}.Show(v.host)
	} else if line := v.line(); line != nil && len(line.Text) > longestShown {
		v.host.Flash("this line is over 256 KiB: rt diff prints it")
	} else if line != nil {
		pager.Note{Heading: diff.Spelled(v.listed[v.here().file].Path), Body: pager.Text(diff.Spelled(line.Text))}.Show(v.host)
	}
}
