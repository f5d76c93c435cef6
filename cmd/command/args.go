package command

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"ragtime/rules/yamlfile"
)

// Invocation is a command with its own set of arguments.
type Invocation struct {
	*Command
	Flags *pflag.FlagSet
	// Params describes the flags and the positional arguments, in the order declared.
	Params []Param
	run    func(*Call) error
	waits  waiter // nil unless the arguments embed Patience
}

type waiter interface{ timeout() time.Duration }

// Timeout is the --timeout of a command that waits, or zero.
func (inv *Invocation) Timeout() time.Duration {
	if inv.waits == nil {
		return 0
	}
	return inv.waits.timeout()
}

// Waits reports whether the command is a wait that can go on with the next server.
func (inv *Invocation) Waits() bool { return inv.Repeats && inv.waits != nil }

// Param is a flag or a positional argument.
type Param struct {
	Name       string
	Positional bool
	Optional   bool
	Rest       bool
	Complete   string
	Choices    []string
	value      pflag.Value
}

// Prepare returns an invocation whose arguments have their defaults.
func (c *Command) Prepare() *Invocation { return c.newInvocation() }

// Run carries out the command.
func (inv *Invocation) Run(call *Call) error { return inv.run(call) }

// Positionals lists the arguments that are not flags.
func (inv *Invocation) Positionals() []Param {
	return slices.DeleteFunc(slices.Clone(inv.Params), func(p Param) bool { return !p.Positional })
}

// Usage is the command's name and positional arguments, such as "sh send NAME TEXT".
func (inv *Invocation) Usage() string {
	words := []string{inv.Name}
	for _, p := range inv.Positionals() {
		word := p.Name
		if p.Rest {
			word += "..."
		}
		if p.Optional {
			word = "[" + word + "]"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

// Details is the command's Help, and the choices of its positional arguments.
func (inv *Invocation) Details() string {
	text := inv.Help
	for _, p := range inv.Positionals() {
		if p.Choices != nil {
			text += "\n" + p.Name + " is one of " + strings.Join(p.Choices, ", ") + "."
		}
	}
	return strings.TrimSpace(text)
}

// SetArgs fills in the positional arguments.
func (inv *Invocation) SetArgs(words []string) error {
	for _, p := range inv.Positionals() {
		if len(words) == 0 && !p.Optional {
			return Usagef("%s is missing; usage: %s", p.Name, inv.Usage())
		}
		n := min(1, len(words))
		if p.Rest {
			n = len(words)
		}
		for _, word := range words[:n] {
			if err := p.value.Set(word); err != nil {
				return Usagef("invalid %s %q: %v", p.Name, word, err)
			}
		}
		words = words[n:]
	}
	if len(words) > 0 {
		return Usagef("unexpected argument %q; usage: %s", words[0], inv.Usage())
	}
	return nil
}

func bind[A any](c *Command, args *A, run func(*Call) error) *Invocation {
	inv := &Invocation{Command: c, Flags: pflag.NewFlagSet(c.Name, pflag.ContinueOnError), run: run}
	inv.Flags.SetOutput(io.Discard)
	positionals := pflag.NewFlagSet("", pflag.ContinueOnError)
	target := reflect.ValueOf(args).Elem()
	for _, field := range reflect.VisibleFields(target.Type()) {
		p, set := Param{Name: field.Tag.Get("flag"), Complete: field.Tag.Get("complete")}, inv.Flags
		if name := field.Tag.Get("arg"); name != "" {
			p.Name, p.Positional, set = name, true, positionals
			p.Optional, p.Rest = field.Tag.Get("optional") == "true", field.Type.Kind() == reflect.Slice
		}
		if p.Name == "" {
			continue
		}
		if choices := field.Tag.Get("choices"); choices != "" {
			p.Choices = strings.Split(choices, ",")
		}
		flag := define(set, p.Name, field.Tag, target.FieldByIndex(field.Index))

		if initial := field.Tag.Get("default"); initial != "" {
			if err := flag.Value.Set(initial); err != nil {
				panic(fmt.Sprintf("%s: default of %s: %v", c.Name, p.Name, err))
			}
			flag.DefValue = initial
		} else if field.Type.Kind() != reflect.Bool {
			flag.DefValue = ""
		}
		flag.Value = &described{Value: flag.Value, name: field.Tag.Get("value"), choices: p.Choices}
		p.value = flag.Value
		inv.Params = append(inv.Params, p)
	}
	return inv
}

func define(set *pflag.FlagSet, name string, tag reflect.StructTag, field reflect.Value) *pflag.Flag {
	short, help := tag.Get("short"), tag.Get("help")
	switch p := field.Addr().Interface().(type) {
	case pflag.Value:
		set.VarP(p, name, short, help)
	case *string:
		set.StringVarP(p, name, short, "", help)
	case *bool:
		set.BoolVarP(p, name, short, false, help)
	case *int:
		set.IntVarP(p, name, short, 0, help)
	case *int64:
		set.Int64VarP(p, name, short, 0, help)
	case *float64:
		set.Float64VarP(p, name, short, 0, help)
	case *time.Duration:
		set.DurationVarP(p, name, short, 0, help)
	case *[]string:
		set.StringArrayVarP(p, name, short, nil, help)
	default:
		panic(fmt.Sprintf("argument %s has the unsupported type %s", name, field.Type()))
	}
	return set.Lookup(name)
}

// described gives a value the name that help shows for it, and limits it to its choices.
type described struct {
	pflag.Value
	name    string
	choices []string
	given   []string
}

// Given is what the command line said for one of an invocation's flags.
func Given(flag *pflag.Flag) []string { return flag.Value.(*described).given }

// String is empty until the value is given, so that help shows only the defaults that were declared.
func (d *described) String() string {
	if d.given == nil {
		return ""
	}
	return d.Value.String()
}

func (d *described) Type() string {
	return cmp.Or(d.name, strings.Join(d.choices, "|"), d.Value.Type())
}

func (d *described) Set(word string) error {
	if d.choices != nil && !slices.Contains(d.choices, word) {
		return errors.New(yamlfile.Hint(word, d.choices))
	}
	d.given = append(d.given, word)
	err := d.Value.Set(word)
	if form := forms[d.Value.Type()]; err != nil && form != "" {
		return errors.New("expected " + form)
	}
	return err
}

// forms stand in for the errors of strconv and time, which speak of Go.
var forms = map[string]string{
	"bool": "true or false", "int": "a whole number", "int64": "a whole number", "float64": "a number",
	"duration": "a time with its unit, such as 30s or 5m",
}
