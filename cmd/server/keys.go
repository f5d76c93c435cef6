package server

import (
	"maps"
	"slices"

	"github.com/kballard/go-shellquote"

	"ragtime/cmd/command"
	"ragtime/cmd/config"
	"ragtime/cmd/yamlfile"
	"ragtime/term/input"
)

// checkKeys judges the settings that name keys and commands.
func checkKeys(table command.Table) config.Check {
	return func(c *config.Config, file *yamlfile.File) error {
		if _, err := input.ParseKey(c.Prefix); err != nil {
			return file.Errorf([]string{"prefix"}, "prefix: %v", err)
		}
		for _, key := range slices.Sorted(maps.Keys(c.Keys)) {
			if err := checkBinding(table, key, c.Keys[key]); err != nil {
				return file.Errorf([]string{"keys", key}, "%v", err)
			}
		}
		return nil
	}
}

func checkBinding(table command.Table, key, line string) error {
	if _, err := input.ParseKey(key); err != nil || line == config.Unbound {
		return err
	}
	words, err := shellquote.Split(line)
	if err != nil {
		return err
	}
	if len(words) == 0 {
		return command.Usagef("the key %s needs a command, or %q", key, config.Unbound)
	}
	invocation, err := table.Parse(words)
	if err == nil && invocation.Where == command.Local {
		return command.Usagef("%q runs only from a shell, not from a key", invocation.Name)
	}
	return err
}
