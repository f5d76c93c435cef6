// Picture runs a command in Ragtime's own emulator and saves its screen as an image.
//
//	picture [-size 120x32] [-light] [-rt bin/rt] STEP... -- COMMAND...
//
// The command gets a scratch HOME and RAGTIME_HOME, whose server is stopped at the end.
// The steps run in order:
//
//	wait:REGEXP   until the screen matches
//	keys:NAMES    press keys, as in "keys:ctrl-b t enter"
//	type:TEXT     type text
//	sh:SCRIPT     run a script beside the command, in the same home
//	save:FILE     the screen, as .svg, .txt or .png (which needs rsvg-convert)
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"ragtime/term"
)

func main() {
	size := flag.String("size", "120x32", "the terminal's `COLSxROWS`")
	light := flag.Bool("light", false, "be a terminal with a light background")
	rt := flag.String("rt", "bin/rt", "the `binary` that is rt on the command's PATH")
	flag.Parse()
	colors := darkScheme
	if *light {
		colors = lightScheme
	}
	if err := run(*size, colors, *rt, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "picture:", err)
		os.Exit(1)
	}
}

func run(size string, colors scheme, rt string, args []string) error {
	var cols, rows int
	if _, err := fmt.Sscanf(size, "%dx%d", &cols, &rows); err != nil {
		return fmt.Errorf("-size %q is not COLSxROWS", size)
	}
	split := slices.Index(args, "--")
	if split < 1 || split == len(args)-1 {
		return errors.New("usage: picture [flags] STEP... -- COMMAND...; go doc ./cmd/dev/picture lists the steps")
	}
	rt, err := filepath.Abs(rt)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("/tmp", "rt") // short, for the socket's sake
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if err := errors.Join(enter(scratch), os.Symlink(rt, filepath.Join(scratch, "rt"))); err != nil {
		return err
	}
	defer func() { _ = exec.Command(rt, "stop").Run() }() // it may never have started
	t, err := startTerminal(cols, rows, colors, args[split+1:])
	if err != nil {
		return err
	}
	defer t.close()
	for _, step := range args[:split] {
		if err := t.do(step); err != nil {
			return fmt.Errorf("%s: %w\n%s", step, err, t.text())
		}
	}
	return nil
}

// enter sets the environment of all that is run from here on.
func enter(scratch string) error {
	user := filepath.Join(scratch, "user")
	return errors.Join(
		os.Mkdir(user, 0o700), os.Setenv("HOME", user),
		os.Unsetenv("XDG_CONFIG_HOME"), os.Unsetenv("XDG_DATA_HOME"), os.Unsetenv("XDG_STATE_HOME"), os.Unsetenv("XDG_CACHE_HOME"),
		os.Unsetenv("CLAUDE_CONFIG_DIR"), os.Unsetenv("CODEX_HOME"), os.Unsetenv("ZDOTDIR"),
		os.Setenv("RAGTIME_HOME", filepath.Join(scratch, "home")),
		os.Setenv("PATH", scratch+":"+os.Getenv("PATH")),
		os.Setenv("TERM", "xterm-256color"), os.Setenv("COLORTERM", "truecolor"),
		os.Unsetenv("RAGTIME_SOCKET"), os.Unsetenv("RAGTIME_SHELL_ID"),
	)
}

func (t *terminal) do(step string) error {
	switch kind, arg, _ := strings.Cut(step, ":"); kind {
	case "wait":
		return t.wait(arg)
	case "keys":
		return t.press(strings.Fields(arg))
	case "type":
		_, err := t.pty.WriteString(arg)
		return err
	case "sh":
		cmd := exec.Command("sh", "-ec", arg)
		cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
		return cmd.Run()
	case "save":
		return t.save(arg)
	}
	return errors.New("the steps are wait, keys, type, sh and save")
}

func (t *terminal) save(file string) error {
	t.settle()
	var picture string
	t.read(func(e term.Emulator) { picture = drawSVG(e, t.colors) })
	switch filepath.Ext(file) {
	case ".png":
		convert := exec.Command("rsvg-convert", "-o", file)
		convert.Stdin, convert.Stderr = strings.NewReader(picture), os.Stderr
		return convert.Run()
	case ".svg":
		return os.WriteFile(file, []byte(picture), 0o644)
	}
	return os.WriteFile(file, []byte(t.text()), 0o644)
}
