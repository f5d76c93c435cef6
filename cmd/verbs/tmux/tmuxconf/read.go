// Package tmuxconf carries what a tmux.conf says over into config.yaml.
package tmuxconf

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"

	"ragtime/cmd/command"
	"ragtime/cmd/home/config"
	"ragtime/cmd/verbs/tmux"
	"ragtime/rules/yamlfile"
	"ragtime/term/input"
	"ragtime/tui/keymap"
)

// vimPrograms are those that get the keys which move between vim's windows and the panes.
const vimPrograms = `g?(view|l?n?vim?x?|fzf)(diff)?(-wrapped)?`

var errNoNeed = errors.New("Ragtime does this without a setting") //nolint:staticcheck // a name

// copyModeKeys has the start of tmux's name for what each does in Ragtime's copy mode.
var copyModeKeys = map[string]string{
	"v": "begin-selection", "Space": "begin-selection", "V": "select-line", "C-v": "rectangle-toggle",
	"y": "copy-", "Enter": "copy-", "MouseDragEnd1Pane": "copy-", "Escape": "cancel", "q": "cancel",
}

// Setting is one value for config.yaml.
type Setting struct {
	// Section is "" at the top of the file.
	Section, Name string
	// Value is YAML, on one line.
	Value string
	// Displaces names the command of Ragtime's own that had the key, if any.
	Displaces string
	From      tmux.Statement
}

// Omission is a line that is left out.
type Omission struct {
	From tmux.Statement
	Why  string
}

// Conf is a tmux.conf, sorted into what has a setting and what has none.
type Conf struct {
	Settings []Setting
	LeftOut  []Omission

	table    command.Table
	defaults *keymap.Keymap
	line     tmux.Statement
}

// Read reads a tmux.conf. table is what keys can run.
func Read(path string, table command.Table, getenv func(string) string) (*Conf, error) {
	data, err := yamlfile.Read(path)
	if err != nil {
		return nil, err
	}
	text, err := yamlfile.Text(path, data)
	if err != nil {
		return nil, err
	}
	statements, err := tmux.ReadScript(text, getenv)
	if err != nil {
		return nil, fmt.Errorf("%s:%w", path, err)
	}
	c := &Conf{table: table, defaults: keymap.New(table, config.Default())}
	conditions := 0
	for _, c.line = range statements {
		words := c.line.Words
		conditions += count(words, "%if")
		err := errors.New("it depends on a condition")
		if conditions <= 0 {
			err = c.take(words)
		}
		if conditions -= count(words, "%endif"); err != nil {
			c.LeftOut = append(c.LeftOut, Omission{c.line, err.Error()})
		}
	}
	return c, nil
}

func count(words []string, word string) int {
	return len(words) - len(slices.DeleteFunc(slices.Clone(words), func(w string) bool { return w == word }))
}

// is reports whether a word is a command's short name, or enough of its long one.
func is(word, short, long string) bool {
	return word == short || len(word) > len(short) && strings.HasPrefix(long, word)
}

func (c *Conf) take(words []string) error {
	switch name := words[0]; {
	case is(name, "set", "set-option") && name != "set-", is(name, "setw", "set-window-option"):
		return c.option(words)
	case is(name, "bind", "bind-key"):
		return c.bind(words)
	case is(name, "unbind", "unbind-key"):
		return c.unbind(words)
	case is(name, "if", "if-shell") && len(words) > 2 && strings.Contains(words[len(words)-2], "tmux_version >= "):
		// vim-tmux-navigator binds one of its keys so, for any tmux that is not ancient.
		if then, err := tmux.Words(words[len(words)-1]); err == nil && len(then) > 0 && is(then[0], "bind", "bind-key") {
			return c.bind(then)
		}
	case is(name, "source", "source-file"):
		return errors.New("give that file to `rt setup tmux` too")
	}
	return errors.New("only settings and keys are carried over")
}

// set replaces what an earlier line said, as in tmux. An empty value only takes that away.
func (c *Conf) set(section, name, value string) {
	c.Settings = slices.DeleteFunc(c.Settings, func(s Setting) bool { return s.Section == section && s.Name == name })
	setting := Setting{Section: section, Name: name, Value: value, From: c.line}
	if old, bound := c.defaults.Lookup(name); bound && section == "keys" && !slices.Contains([]string{"Panes", "Windows"}, old.Command.Group) {
		if old.Command.Name != "send-prefix" && old.Command.Name != value {
			setting.Displaces = old.Command.Name
		}
	}
	if value != "" {
		c.Settings = append(c.Settings, setting)
	}
}

func (c *Conf) option(words []string) error {
	flags, err := tmux.ReadFlags(words[0], "aFgoqsw", words[1:])
	if err != nil {
		return err
	}
	if len(flags.Args) != 2 {
		return errors.New("it does not give one option one value")
	}
	switch name, value := flags.Args[0], flags.Args[1]; name {
	case "prefix":
		key, err := keyName(value)
		if err != nil {
			return err
		}
		c.set("", "prefix", scalar(key))
	case "mouse":
		on, known := map[string]bool{"on": true, "yes": true, "1": true, "off": false, "no": false, "0": false}[strings.ToLower(value)]
		if !known {
			return errors.New("mouse must be on or off")
		}
		c.set("", "mouse", strconv.FormatBool(on))
	case "history-limit":
		return c.number("", "scrollback", value, config.MaxScrollback)
	case "base-index", "pane-base-index":
		return c.number("tmux", strings.ReplaceAll(name, "-", "_"), value, 1)
	case "mode-keys":
		if value = strings.ToLower(value); value != "vi" && value != "emacs" {
			return errors.New("mode-keys must be vi or emacs")
		}
		c.set("", "copy_keys", value)
	case "default-shell":
		c.set("", "shell", scalar(shellquote.Join(value, "-l"))) // tmux starts it as a login shell
	case "escape-time", "focus-events", "default-terminal", "terminal-overrides", "terminal-features", "extended-keys",
		"set-clipboard", "monitor-activity", "monitor-bell":
		return errNoNeed
	case "status-left", "status-right":
		return errors.New("a clock, the host or a command's output go under `status` in config.yaml")
	case "@plugin":
		if !strings.HasSuffix(value, "/vim-tmux-navigator") {
			return errors.New("there are no plugins")
		}
		for i, way := range []string{"left", "down", "up", "right", "last"} {
			c.set("root_keys", "ctrl-"+`hjkl\`[i:i+1], bindingYAML(config.Binding{Run: "pane focus " + way, Unless: vimPrograms}))
		}
	default:
		return errors.New("there is no such setting")
	}
	return nil
}

func (c *Conf) number(section, name, value string, most int) error {
	n, err := strconv.Atoi(value)
	if err != nil || n < 0 || n > most {
		return fmt.Errorf("%s must be a number from 0 to %d", name, most)
	}
	c.set(section, name, strconv.Itoa(n))
	return nil
}

func keyName(word string) (string, error) {
	key, ok := tmux.ParseKey(word)
	if !ok {
		return "", fmt.Errorf("%q is no key that Ragtime can bind", word)
	}
	return input.KeyName(key), nil
}

// keyOf reads the start of bind and unbind.
func keyOf(words []string, known string) (flags tmux.Command, section, key string, err error) {
	if flags, err = tmux.ReadFlags(words[0], known, words[1:]); err != nil {
		return flags, "", "", err
	}
	switch table := flags.Flag('T'); {
	case len(flags.Args) == 0:
		return flags, "", "", errors.New("it names no key")
	case table == "root" || table == "" && flags.Has('n'):
		section = "root_keys"
	case table == "prefix" || table == "":
		section = "keys"
	default:
		return flags, "", "", fmt.Errorf("the keys of %s cannot be changed", table)
	}
	key, err = keyName(flags.Args[0])
	return flags, section, key, err
}

func (c *Conf) unbind(words []string) error {
	_, section, key, err := keyOf(words, "nqT:")
	if err != nil {
		return err
	}
	value := ""
	if old, bound := c.defaults.Lookup(key); bound && section == "keys" && old.Command.Name != "send-prefix" {
		value = config.Unbound
	}
	c.set(section, key, value)
	return nil
}

func (c *Conf) bind(words []string) error {
	flags, section, key, err := keyOf(words, "nrN:T:")
	if args := flags.Args; flags.Flag('T') == "copy-mode-vi" && len(args) > 3 && args[2] == "-X" {
		if does, bound := copyModeKeys[args[0]]; bound && strings.HasPrefix(args[3], does) {
			return errNoNeed
		}
	}
	if err != nil {
		return err
	}
	binding, does := config.Binding{Repeat: flags.Has('r') && section == "keys"}, flags.Args[1:]
	if len(does) == 1 {
		if does, err = tmux.Words(does[0]); err != nil {
			return err
		}
	}
	// vim-tmux-navigator's keys: if-shell "$is_vim" "send-keys C-h" "select-pane -L"
	if len(does) == 4 && is(does[0], "if", "if-shell") && strings.Contains(does[1], "vim") && strings.HasPrefix(does[2], "send") && section == "root_keys" {
		binding.Unless = vimPrograms
		if does, err = tmux.Words(does[3]); err != nil {
			return err
		}
	}
	if len(does) > 0 && is(does[0], "source", "source-file") {
		return errors.New("config.yaml is read again whenever it is saved")
	}
	line, err := tmux.Parse(does)
	if err != nil {
		return err
	}
	if binding.Run = line.Same(); binding.Run == "" {
		binding.Run = commandLine(does)
	}
	if cmd, _ := c.table.Find(does); cmd != nil && line.Same() == "" { // such as send, which is Ragtime's too
		binding.Run = "tmux " + binding.Run
	}
	c.set(section, key, bindingYAML(binding))
	return nil
}

// commandLine quotes whole words, which is easier to read than a backslash here and there.
func commandLine(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = shellquote.Join(word); quoted[i] != word && !strings.Contains(word, "'") {
			quoted[i] = "'" + word + "'"
		}
	}
	return strings.Join(quoted, " ")
}
