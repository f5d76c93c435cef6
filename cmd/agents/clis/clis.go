// Package clis reads the descriptions of agent CLIs: the built-in ones, and
// those in the settings, which change one of them or add another.
package clis

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"ragtime/assets"
	"ragtime/mux/harness"
	"ragtime/rules/yamlfile"
)

// builtinNames is in the order in which one is picked for a user who names none.
var builtinNames = []string{"claude", "codex", "gemini", "opencode", "copilot", "qwen", "pi"}

// commonName is the file that every description starts from.
const commonName = "common"

var (
	common  = sync.OnceValue(func() *harness.Harness { return readBuiltin(commonName, new(harness.Harness)) })
	builtin = sync.OnceValue(func() (set harness.Set) {
		for _, name := range builtinNames {
			set = append(set, readBuiltin(name, startOf(name)))
		}
		return set
	})
)

// Builtin returns the CLIs that need no teaching.
func Builtin() harness.Set { return slices.Clone(builtin()) }

// With returns the built-in CLIs with those that Read gave in their places, or after them.
func With(own map[string]*harness.Harness) harness.Set {
	set := Builtin()
	for _, name := range slices.Sorted(maps.Keys(own)) {
		if i := slices.Index(builtinNames, own[name].Name); i >= 0 {
			set[i] = own[name]
		} else {
			set = append(set, own[name])
		}
	}
	return set
}

// Source returns the text of a built-in description, or of the one that all start from.
func Source(name string) ([]byte, error) {
	text, err := fs.ReadFile(assets.CLIs(), name+".yaml")
	if err != nil {
		return nil, fmt.Errorf("no description named %q is built in: there are %s and %s", name, strings.Join(builtinNames, ", "), commonName)
	}
	return text, nil
}

// Read reads the description at a path in a file. What it leaves out comes from the built-in one of that name.
func Read(name string, file *yamlfile.File, path ...string) (*harness.Harness, error) {
	base, err := builtin().ByName(strings.ToLower(name))
	if err != nil {
		base = startOf(name)
	}
	h, err := over(base, func(h any) error { return file.DecodeAt(h, path...) })
	if err != nil {
		return nil, err
	}
	if mistake := h.Check(); mistake != nil {
		return nil, file.Errorf(slices.Concat(path, mistake.Path), "%s", mistake.Cause)
	}
	return h, nil
}

func startOf(name string) *harness.Harness {
	h := *common()
	h.Name, h.Title, h.Program = name, name, name
	return &h
}

// over decodes onto a copy of base. A list replaces base's; events, answers and signs do so one by one.
func over(base *harness.Harness, decode func(any) error) (*harness.Harness, error) {
	h := *base
	err := decode(&h)
	h.Hooks.Events = merged(base.Hooks.Events, h.Hooks.Events)
	h.Hooks.Answers = merged(base.Hooks.Answers, h.Hooks.Answers)
	h.Hooks.Signs = merged(base.Hooks.Signs, h.Hooks.Signs)
	return &h, err
}

func merged[K comparable, V any](under, over map[K]V) map[K]V {
	all := map[K]V{}
	maps.Copy(all, under)
	maps.Copy(all, over)
	return all
}

// readBuiltin panics on a mistake, which the tests would have found.
func readBuiltin(name string, base *harness.Harness) *harness.Harness {
	h, err := over(base, func(h any) error {
		text, err := Source(name)
		if err != nil {
			return err
		}
		file, err := yamlfile.Parse(name+".yaml", text)
		if err != nil {
			return err
		}
		return file.Decode(h)
	})
	if err != nil {
		panic(err)
	}
	return h
}
