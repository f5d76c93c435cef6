package verbs

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ragtime/cmd/command"
	"ragtime/cmd/verbs/tmux/tmuxconf"
	"ragtime/term"
)

type setupTmuxArgs struct {
	File string `arg:"FILE" optional:"true" complete:"file"`
}

func init() {
	declare(command.Spec{
		Name: "setup tmux", Summary: "Carry the prefix, keys and settings of a tmux.conf over into config.yaml", Where: command.Local,
		Help: "FILE is by default ~/.tmux.conf, or else ~/.config/tmux/tmux.conf. What config.yaml has already stays.\n" +
			"Each line that is left out is listed, with the reason.",
	}, setupTmux)
}

func setupTmux(call *command.Call, args setupTmuxArgs) error {
	file := cmp.Or(args.File, usualTmuxConf(call.Caller))
	if file == "" {
		return errors.New("there is no ~/.tmux.conf, and no ~/.config/tmux/tmux.conf; name the file")
	}
	conf, err := tmuxconf.Read(file, call.Commands, call.Caller.Getenv)
	if err != nil {
		return err
	}
	if err := call.Home.Prepare(); err != nil {
		return err
	}
	if err := conf.Save(call.Home.Config()); err != nil {
		return err
	}
	if len(conf.Settings) == 0 {
		call.Printf("There was nothing to add to %s.\n", call.Home.Config())
	} else {
		call.Printf("Added to %s:\n", call.Home.Config())
	}
	for _, s := range conf.Settings {
		call.Printf("  %s: %s\n", strings.TrimPrefix(s.Section+": "+s.Name, ": "), term.SafeLine(s.Value))
		if s.Displaces != "" {
			call.Printf("      this key ran %q, which is still in the palette\n", s.Displaces)
		}
	}
	if len(conf.LeftOut) > 0 {
		call.Printf("\nLeft out of %s:\n", file)
	}
	for _, left := range conf.LeftOut {
		call.Printf("  line %d: %s\n      %s\n", left.From.Line, term.SafeLine(left.From.Text), term.SafeLine(left.Why))
	}
	return nil
}

func usualTmuxConf(caller command.Caller) string {
	home := caller.Getenv("HOME")
	settings := cmp.Or(caller.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
	usual := []string{filepath.Join(home, ".tmux.conf"), filepath.Join(settings, "tmux", "tmux.conf"), ""}
	return usual[slices.IndexFunc(usual, func(path string) bool { _, err := os.Stat(path); return err == nil || path == "" })]
}
