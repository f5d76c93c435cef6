package tmux

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ncruces/go-strftime"
)

func displayMessage(r *run) error {
	at, err := r.find(r.Flag('t'), paneLevel)
	if err != nil && r.Has('t') {
		return err
	}
	format := append(r.Args, cmp.Or(r.Flag('F'), "[#S] #I:#W, current pane #P - (%H:%M %d-%b-%y)"))[0]
	text, err := at.expand(strftime.Format(format, time.Now()))
	if err != nil {
		return err
	}
	if r.Has('p') {
		r.call.Printf("%s\n", text)
	} else if client, err := r.call.Screen(); err == nil { // with nobody to see it, tmux says nothing either
		client.Flash(text)
	}
	return nil
}

func displayPopup(r *run, at place) error {
	dir, err := at.expand(r.Flag('d'))
	title, err2 := at.expand(r.Flag('T'))
	if err = cmp.Or(err, err2); err != nil {
		return err
	}
	ending := []string{"--hold", "--close", "--hold=false"}[min(len(r.flags['E']), 2)]
	words := []string{"popup", ending, "--cwd", dir, "--title", title, "--width", cmp.Or(r.Flag('w'), "50%"), "--height", cmp.Or(r.Flag('h'), "50%")}
	return r.asCaller(append(words, r.program()...)...)
}

func detach(r *run) error {
	client, err := r.call.Screen()
	if err == nil {
		client.Detach()
	}
	return err
}

// commandPrompt puts the answer in place of %% or %1 only once the command is split into words, so it stays one.
func commandPrompt(r *run, at place) error {
	if len(r.Args) == 0 {
		return r.asCaller("palette")
	}
	client, err := r.call.Screen()
	initial, err2 := at.expand(r.Flag('I'))
	words, err3 := Words(r.Args[0])
	if err = cmp.Or(err, err2, err3); err != nil {
		return err
	}
	line, err := Parse(words)
	if err != nil {
		return err
	}
	client.Prompt(cmp.Or(r.Flag('p'), line.Commands[0].verb.name), initial, func(answer string) error {
		fill := strings.NewReplacer("%%%", answer, "%%", answer, "%1", answer)
		for _, c := range line.Commands {
			for _, values := range append(slices.Collect(maps.Values(c.flags)), c.Args) {
				for i, value := range values {
					values[i] = fill.Replace(value)
				}
			}
		}
		return line.Run(r.call)
	})
	return nil
}

func confirmBefore(r *run, at place) error {
	client, err := r.call.Screen()
	question, err2 := at.expand(strings.TrimSuffix(r.Flag('p'), " (y/n)"))
	words, err3 := Words(strings.Join(r.Args, ""))
	if err = cmp.Or(err, err2, err3); err != nil {
		return err
	}
	line, err := Parse(words)
	if err == nil {
		client.Confirm(cmp.Or(question, line.Commands[0].verb.name+"?"), func() error { return line.Run(r.call) })
	}
	return err
}

func copyMode(r *run) error {
	return r.asCaller("copy-mode", "--pages", cmp.Or(r.first("u", "1"), "0"))
}
