// Package tmux translates tmux's command line onto the command table. What it does not know fails by name.
//
// A tmux session is a workspace of windows; the windows in none are the session "ragtime". A socket, given
// with -L or -S, only keeps its sessions apart from the others.
package tmux

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Line is a command line that has been read and checked.
type Line struct {
	socket   string
	version  bool
	Commands []Command
}

// Command is one of tmux's commands with its arguments.
type Command struct {
	verb  *verb
	flags map[byte][]string
	Args  []string
}

// verb is what is known of one of tmux's commands.
type verb struct {
	name, short string
	// flags are as for getopt: letters, with a colon after each that takes a value.
	flags   string
	maxArgs int
	run     func(*run) error
	// same is the command of the table that does the same when there is no flag or argument.
	same string
}

const unlimited = 1 << 30

// Parse reads the words after `tmux`.
func Parse(words []string) (*Line, error) {
	global, err := ReadFlags("tmux", "2uVL:S:f:", words)
	if err != nil {
		return nil, err
	}
	line := &Line{socket: global.Flag('L') + global.Flag('S'), version: global.Has('V')}
	if file := global.Flag('f'); file != "" && file != "/dev/null" {
		return nil, errors.New("tmux -f is not supported; `rt setup tmux FILE` carries a file's settings over")
	}
	for _, words := range splitCommands(global.Args) {
		c, err := parseCommand(words)
		if err != nil {
			return nil, err
		}
		line.Commands = append(line.Commands, c)
	}
	if len(line.Commands) == 0 && !line.version {
		return nil, errors.New("give a tmux command, such as list-sessions")
	}
	return line, nil
}

// splitCommands ends a command at each word that ends in a semicolon, unless a backslash comes before that.
func splitCommands(words []string) [][]string {
	commands := [][]string{nil}
	for _, word := range words {
		word, ends := strings.CutSuffix(word, ";")
		if text, escaped := strings.CutSuffix(word, `\`); ends && escaped {
			word, ends = text+";", false
		}
		if last := &commands[len(commands)-1]; word != "" || !ends {
			*last = append(*last, word)
		}
		if ends {
			commands = append(commands, nil)
		}
	}
	return slices.DeleteFunc(commands, func(words []string) bool { return words == nil })
}

func parseCommand(words []string) (Command, error) {
	v, err := findVerb(words[0])
	if err != nil {
		return Command{}, err
	}
	c, err := ReadFlags(v.name, v.flags, words[1:])
	if err != nil {
		return c, err
	}
	if c.verb = v; len(c.Args) > v.maxArgs {
		return c, fmt.Errorf("%s: unexpected argument %q", v.name, c.Args[v.maxArgs])
	}
	if v.name == "set-option" || v.name == "set-window-option" {
		return c, checkOption(c)
	}
	for _, format := range slices.Concat(c.flags['F'], c.flags['f'], c.flags['c']) { // before anything is changed
		if _, err := (place{}).expand(format); err != nil {
			return c, err
		}
	}
	return c, nil
}

// findVerb takes a name, a short name, or the start of only one name.
func findVerb(word string) (*verb, error) {
	var found *verb
	var names []string
	for _, v := range verbs() {
		if v.name == word || v.short == word && word != "" {
			return &v, nil
		} else if strings.HasPrefix(v.name, word) && word != "" {
			found, names = &v, append(names, v.name)
		}
	}
	switch {
	case len(names) > 1:
		return nil, fmt.Errorf("ambiguous command: %s, could be: %s", word, strings.Join(names, ", "))
	case found == nil:
		return nil, fmt.Errorf("the tmux command %q is not supported", word)
	}
	return found, nil
}

// Knows reports whether a word is the name or the short name of a command that is translated.
func Knows(word string) bool {
	return word != "" && slices.ContainsFunc(verbs(), func(v verb) bool { return v.name == word || v.short == word })
}

// ReadFlags is getopt. The flags end at the first word that is not one, or after "--".
func ReadFlags(name, known string, words []string) (Command, error) {
	c := Command{flags: map[byte][]string{}}
	for len(words) > 0 && len(words[0]) > 1 && words[0][0] == '-' {
		letters := words[0][1:]
		if words = words[1:]; letters == "-" {
			break
		}
		for letters != "" {
			letter, value := letters[0], ""
			i := strings.IndexByte(known, letter)
			if i < 0 || letter == ':' {
				return c, fmt.Errorf("%s -%c is not supported", name, []rune(letters)[0])
			}
			if letters = letters[1:]; strings.HasPrefix(known[i+1:], ":") {
				if value, letters = letters, ""; value == "" && len(words) == 0 {
					return c, fmt.Errorf("%s -%c expects an argument", name, letter)
				} else if value == "" {
					value, words = words[0], words[1:]
				}
			}
			c.flags[letter] = append(c.flags[letter], value)
		}
	}
	c.Args = words
	return c, nil
}

// Has reports whether a flag was given.
func (c Command) Has(letter byte) bool { return c.flags[letter] != nil }

// Flag is the last value of a flag, or "".
func (c Command) Flag(letter byte) string {
	if values := c.flags[letter]; values != nil {
		return values[len(values)-1]
	}
	return ""
}

// Same is the command line of the table that does just what this line does, or "".
func (l *Line) Same() string {
	if len(l.Commands) != 1 || len(l.Commands[0].flags)+len(l.Commands[0].Args) > 0 {
		return ""
	}
	return l.Commands[0].verb.same
}
