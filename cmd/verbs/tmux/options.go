package tmux

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"ragtime/cmd/home/config"
)

// option is the value that tmux would show for the way in which Ragtime works.
func (at place) option(name string) (string, error) {
	settings := config.Default()
	if at.app != nil {
		settings = at.app.Config.Get()
	}
	onOff := map[bool]string{true: "on", false: "off"}
	switch name {
	case "focus-events", "status", "set-clipboard", "extended-keys":
		return "on", nil
	case "extended-keys-format":
		return "csi-u", nil
	case "mode-keys":
		return settings.CopyKeys, nil
	case "allow-passthrough":
		return "off", nil
	case "status-position":
		return "bottom", nil
	case "mouse":
		return onOff[settings.Mouse], nil
	case "history-limit":
		return strconv.Itoa(settings.Scrollback), nil
	case "base-index":
		return strconv.Itoa(settings.Tmux.BaseIndex), nil
	case "pane-base-index":
		return strconv.Itoa(settings.Tmux.PaneBaseIndex), nil
	case "synchronize-panes":
		return onOff[at.window.Synced], nil
	}
	return "", fmt.Errorf("the option %q is not supported", name)
}

func showOption(r *run) error {
	if len(r.Args) == 0 {
		return fmt.Errorf("%s needs an option's name", r.verb.name)
	}
	at, err := r.find(r.Flag('t'), paneLevel)
	if err != nil && r.Has('t') {
		return err
	}
	at.app = r.call.App
	switch value, err := at.option(r.Args[0]); {
	case err != nil && r.Has('q'):
	case err != nil:
		return err
	case r.Has('v'):
		r.call.Printf("%s\n", value)
	default:
		r.call.Printf("%s %s\n", r.Args[0], value)
	}
	return nil
}

// checkOption says why an option cannot be set.
func checkOption(c Command) error {
	if len(c.Args) == 0 {
		return errors.New("set-option needs an option's name")
	}
	switch c.Args[0] {
	case "window-style", "pane-border-style", "pane-active-border-style", "pane-border-format", "pane-border-status":
		return nil // every pane has a title row, in the theme's colours
	case "synchronize-panes", "remain-on-exit":
		if c.Has('g') {
			return fmt.Errorf("set-option -g %s is not supported; set it for a window or a pane", c.Args[0])
		}
		return nil
	}
	return fmt.Errorf("the option %q cannot be set; Ragtime's settings are in config.yaml", c.Args[0])
}

func setOption(r *run, at place) error {
	switch value := r.Args[1:]; r.Args[0] {
	case "synchronize-panes":
		return r.on(at.pane, append([]string{"window", "sync"}, value...)...)
	case "remain-on-exit":
		when, known := map[string]string{"on": "always", "failed": "failed", "off": "never"}[strings.Join(value, "")]
		if !known {
			return errors.New("remain-on-exit must be on, off or failed")
		}
		for _, p := range at.window.Panes {
			if p != at.pane && r.Has('p') {
				continue
			}
			if err := r.on(p, "pane", "keep", when); err != nil {
				return err
			}
		}
	}
	return nil
}
