package harness

import (
	"slices"
	"strings"
)

// Flags is as much of a CLI's command line as it takes to tell flags from the
// prompt. A flag that is not listed is taken to have one value.
type Flags struct {
	Switches []string `yaml:"switches"` // with no value
	Values   []string `yaml:"values"`   // with one
	Lists    []string `yaml:"lists"`    // with any number
	// Once choose or start the conversation, and are dropped on resume.
	Once []string `yaml:"once"`
	// Worktree make a worktree of the CLI's own, where a resume must start to find the conversation. They are dropped too.
	Worktree []string `yaml:"worktree"`
	// Headless and Utility have subcommands too. The first answer once; the second start no agent.
	Headless []string `yaml:"headless"`
	Utility  []string `yaml:"utility"`
	// Hookless turn every hook off.
	Hookless []string `yaml:"hookless"`
	Words    words    `yaml:"words"`
}

// words is what the arguments that belong to no flag are.
type words string

const (
	wordsPrompt     words = "prompt"
	wordsQuestion   words = "question" // a prompt that is answered once
	wordsSubcommand words = "subcommand"
	wordsKept       words = "kept" // such as a folder, which a resume needs too
)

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

func (f Flags) parse(words []string) args {
	var parsed args
	for len(words) > 0 {
		a, n := arg{}, 1
		name, value, joined := strings.Cut(words[0], "=")
		switch {
		case words[0] == "--":
			n = len(words)
		case !strings.HasPrefix(name, "-"):
			a.value = words[0]
		case len(name) > 2 && name[1] != '-' && !f.knows(name): // as in -mMODEL
			a = arg{flag: name[:2], value: words[0][2:]}
		case joined || slices.Contains(f.Switches, name):
			a = arg{flag: name, value: value}
		default:
			a.flag = name
			for n < len(words) && !strings.HasPrefix(words[n], "-") && (n == 1 || slices.Contains(f.Lists, name)) {
				a.value = words[n]
				n++
			}
		}
		a.words, words = words[:n], words[n:]
		parsed = append(parsed, a)
	}
	return parsed
}

func (f Flags) knows(flag string) bool {
	return slices.Contains(f.Switches, flag) || slices.Contains(f.Values, flag) || slices.Contains(f.Lists, flag)
}

func (f Flags) mode(words []string) mode {
	m, subcommand := interactive, true
	for _, a := range f.parse(words) {
		name := a.flag
		if name == "" && subcommand {
			name, subcommand = a.value, false
		}
		if slices.Contains(f.Utility, name) || a.flag == "" && f.Words == wordsSubcommand {
			return utility
		}
		if slices.Contains(f.Headless, name) || a.flag == "" && f.Words == wordsQuestion {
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
