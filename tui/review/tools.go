package review

import (
	"fmt"
	"path"
	"strings"

	"ragtime/cmd/work/review"
	"ragtime/term/rescue"
	"ragtime/tui/view"
)

// toolKeys run the user's own programs on the work's files.
func (v *Review) toolKeys() view.Bindings {
	keys := view.Bindings{view.Bind("!", "shell", func() { v.runIn("shell") }).Explain("a shell in its worktree, with its port")}
	if r := v.here(); r.file >= 0 && (r.note == nil || v.inList) && v.listed[r.file].Status != 'D' {
		keys = append(keys, view.Bind("e", "editor", v.openEditor).Explain("open $EDITOR at this line"))
	}
	return keys
}

func (v *Review) openEditor() {
	file, number := v.listed[v.here().file], 1
	if line := v.line(); line != nil {
		number = line.New
	} else if len(file.Lines) > 0 {
		number = file.Lines[0].New
	}
	v.runIn(file.Path, editorCommand(v.request.Caller.Editor(), "./"+file.Path, max(number, 1))...)
}

// editorCommand takes the editor for a shell command, as git does. The file's name stays an argument.
func editorCommand(editor, file string, line int) []string {
	argv := []string{"/bin/sh", "-c", editor + ` "$@"`, "sh"}
	switch program, _, _ := strings.Cut(editor, " "); path.Base(program) {
	case "code", "codium", "cursor":
		return append(argv, "--goto", fmt.Sprint(file, ":", line))
	case "subl", "zed":
		return append(argv, fmt.Sprint(file, ":", line))
	}
	return append(argv, fmt.Sprint("+", line), file)
}

// runIn gives the whole screen to a command, or with none to a shell, in the folder that has the work.
func (v *Review) runIn(title string, argv ...string) {
	run := func() {
		if title += " in " + v.checkout.Dir; v.checkout.IsCopy() {
			title = "a copy, whose edits do not land: " + title
		}
		words := []string{"popup", "--width=100%", "--height=100%", "--title=" + title, "--cwd=" + v.checkout.Dir}
		if argv == nil { // a shell exits as its last command did
			words = append(words, "--close")
		}
		v.host.Fail(v.host.Run(append(append(words, "--"), argv...)...))
	}
	if v.busy != "" {
		v.host.Flash("still " + v.busy)
		return
	} else if v.checkout.Dir != "" {
		run()
		return
	}
	look := v.look
	v.busy = "finding its files"
	v.later(func() func() {
		checkout, err := look.Checkout(v.ctx)
		if v.ctx.Err() != nil {
			look.Release(checkout)
		}
		return func() {
			if v.busy = ""; err != nil {
				v.host.Fail(err)
				return
			}
			v.checkout, v.checkedOut = checkout, look
			run()
		}
	})
}

// release is called when the view goes on to another look, or closes.
func (v *Review) release() {
	if look, checkout := v.checkedOut, v.checkout; checkout.IsCopy() {
		rescue.Go("removing a reviewer's copy", func() { look.Release(checkout) })
	}
	v.checkout, v.checkedOut = review.Checkout{}, nil
}
