package harness

import (
	"slices"
	"strings"
)

// syntax is as much of a CLI's command line as it takes to tell flags from the
// prompt. A flag that is not listed takes one value.
type syntax struct {
	switches []string // flags with no value
	variadic []string // flags with any number
	once     []string // flags that choose or start the conversation, dropped on resume
	headless []string // flags and subcommands
	utility  []string // flags and subcommands that start no agent
}

type mode int

const (
	interactive mode = iota
	headless
	utility
)

// arg is a flag with its values, or a positional argument.
type arg struct {
	flag  string // empty if positional
	value string
	words []string
}

type args []arg

func (s syntax) parse(words []string) args {
	var parsed args
	for len(words) > 0 {
		a, n := arg{}, 1
		name, value, joined := strings.Cut(words[0], "=")
		switch {
		case words[0] == "--":
			n = len(words)
		case !strings.HasPrefix(name, "-"):
			a.value = words[0]
		case len(name) > 2 && name[1] != '-': // as in -mMODEL
			a = arg{flag: name[:2], value: words[0][2:]}
		case joined || slices.Contains(s.switches, name):
			a = arg{flag: name, value: value}
		default:
			a.flag = name
			for n < len(words) && !strings.HasPrefix(words[n], "-") && (n == 1 || slices.Contains(s.variadic, name)) {
				a.value = words[n]
				n++
			}
		}
		a.words, words = words[:n], words[n:]
		parsed = append(parsed, a)
	}
	return parsed
}

func (s syntax) mode(words []string) mode {
	m, subcommand := interactive, true
	for _, a := range s.parse(words) {
		name := a.flag
		if name == "" && subcommand {
			name, subcommand = a.value, false
		}
		if slices.Contains(s.utility, name) {
			return utility
		}
		if slices.Contains(s.headless, name) {
			m = headless
		}
	}
	return m
}

func (as args) without(flags ...string) args {
	return slices.DeleteFunc(slices.Clone(as), func(a arg) bool { return slices.Contains(flags, a.flag) })
}

// values returns what each use of these flags was given.
func (as args) values(flags ...string) []string {
	var values []string
	for _, a := range as {
		if slices.Contains(flags, a.flag) {
			values = append(values, a.value)
		}
	}
	return values
}

func (as args) flagWords() []string {
	var words []string
	for _, a := range as {
		if a.flag != "" {
			words = append(words, a.words...)
		}
	}
	return words
}

// with returns the command line with more flags at its end, but before any "--".
func (as args) with(extra ...string) []string {
	var words []string
	for _, a := range as {
		if a.words[0] == "--" {
			return slices.Concat(words, extra, a.words)
		}
		words = append(words, a.words...)
	}
	return append(words, extra...)
}
