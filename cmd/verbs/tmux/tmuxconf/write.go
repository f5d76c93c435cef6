package tmuxconf

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/renameio/v2"

	"ragtime/cmd/home/config"
	"ragtime/rules/yamlfile"
	"ragtime/term/input"
	"ragtime/tui/keymap"
)

// scalar is text as YAML reads it back, bare where that is safe.
func scalar(text string) string {
	switch {
	case text != "" && strings.Trim(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_ ") == "" &&
		text[0] >= 'A' && text[0] != '_' && !slices.Contains([]string{"y", "n"}, strings.ToLower(text)):
		return text
	case strconv.CanBackquote(text) && !strings.ContainsAny(text, "'\t"):
		return "'" + text + "'"
	}
	return strconv.Quote(text)
}

func bindingYAML(b config.Binding) string {
	switch {
	case b.Unless != "":
		return fmt.Sprintf("{run: %s, unless: %s}", scalar(b.Run), scalar(b.Unless))
	case b.Repeat:
		return fmt.Sprintf("{run: %s, repeat: true}", scalar(b.Run))
	}
	return scalar(b.Run)
}

// Save adds the settings to the config at path. All that is there stays, comments too, and wins: a setting that
// it has moves to LeftOut, or if it is the same already is dropped. Nothing is written unless the result loads.
func (c *Conf) Save(path string) error {
	data, err := yamlfile.Read(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	check := keymap.Check(c.table)
	before, err := config.Parse(path, data, check)
	if err != nil {
		return fmt.Errorf("mend this first: %w", err)
	}
	file, _ := yamlfile.Parse(path, data) // it has just been read
	if c.keepNew(file, before); len(c.Settings) == 0 {
		return nil
	}
	text := file.Text
	for _, section := range []string{"", "tmux", "keys", "root_keys"} {
		var entries []string
		for _, s := range c.Settings {
			if s.Section == section {
				entries = append(entries, scalar(s.Name)+": "+s.Value)
			}
		}
		text = insert(text, section, entries)
	}
	if _, err := config.Parse(path, []byte(text), check); err != nil {
		return fmt.Errorf("nothing was changed, since the settings do not fit into the file as it is written: %w", err)
	}
	if strings.Contains(string(data), "\r\n") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return renameio.WriteFile(path, []byte(text), 0o600, renameio.WithTempDir(filepath.Dir(path)))
}

// keepNew leaves in Settings only what the file does not yet set.
func (c *Conf) keepNew(file *yamlfile.File, has *config.Config) {
	prefix := has.Prefix
	if i := slices.IndexFunc(c.Settings, func(s Setting) bool { return s.Name == "prefix" }); i >= 0 && !file.Has("prefix") {
		prefix = strings.Trim(c.Settings[i].Value, `'"`)
	}
	values := map[string]string{
		"prefix": scalar(input.Canonical(has.Prefix)), "mouse": strconv.FormatBool(has.Mouse), "scrollback": strconv.Itoa(has.Scrollback),
		"copy_keys": has.CopyKeys, "shell": scalar(has.Shell),
		"tmux base_index": strconv.Itoa(has.Tmux.BaseIndex), "tmux pane_base_index": strconv.Itoa(has.Tmux.PaneBaseIndex),
	}
	maps.DeleteFunc(values, func(path, _ string) bool { return !file.Has(strings.Fields(path)...) })
	for section, keys := range map[string]map[string]config.Binding{"keys": has.Keys, "root_keys": has.RootKeys} {
		for key, binding := range keys {
			values[section+" "+input.Canonical(key)] = bindingYAML(binding)
		}
	}
	c.Settings = slices.DeleteFunc(c.Settings, func(s Setting) bool {
		value, set := values[strings.TrimSpace(s.Section+" "+s.Name)]
		isPrefix := s.Section == "root_keys" && s.Name == input.Canonical(prefix)
		if isPrefix {
			c.LeftOut = append(c.LeftOut, Omission{s.From, s.Name + " is the prefix"})
		} else if set && value != s.Value {
			c.LeftOut = append(c.LeftOut, Omission{s.From, fmt.Sprintf("config.yaml has %s: %s, which stays", s.Name, value)})
		}
		return set || isPrefix
	})
	slices.SortStableFunc(c.LeftOut, func(a, b Omission) int { return a.From.Line - b.From.Line })
}

// insert adds entries to a section, in the style in which that is written, or at the end of the text.
func insert(text, section string, entries []string) string {
	if len(entries) == 0 {
		return text
	}
	indented := func(indent string) string { return indent + strings.Join(entries, "\n"+indent) + "\n" }
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	heading := regexp.MustCompile(`(?m)^["']?` + section + `["']? *:( *(?:\{ *\}|null|~|\{)?).*\n(?:(?: *(?:#.*)?\n)*( +)[^ #\n])?`)
	at := heading.FindStringSubmatchIndex(text)
	switch {
	case section == "":
		return text + indented("")
	case at == nil:
		return text + section + ":\n" + indented("  ")
	case strings.HasSuffix(text[at[2]:at[3]], "{"):
		return text[:at[3]] + strings.Join(entries, ", ") + ", " + text[at[3]:]
	}
	indent, next := "  ", at[3]+strings.IndexByte(text[at[3]:], '\n')+1
	if at[4] >= 0 {
		indent = text[at[4]:at[5]]
	}
	remark := text[at[3]:next]
	if strings.HasPrefix(remark, "#") {
		remark = " " + remark
	}
	return text[:at[2]] + remark + indented(indent) + text[next:]
}
