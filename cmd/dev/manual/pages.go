package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cpuguy83/go-md2man/v2/md2man"
	"github.com/spf13/pflag"

	"ragtime/cmd/command"
)

const generated = "<!-- Written by `make docs` from the command table in cmd/verbs. -->\n\n"

const conventions = "The first of these that is set picks the server: `--home`, `$RAGTIME_HOME`, `$RAGTIME_SOCKET`. The default is `~/.ragtime`.\n" +
	"A command exits with 0 if it succeeds, 1 if it is refused or fails, 2 for bad usage, and 124 if a `--timeout` runs out.\n" +
	"`rt --host NAME[:DIR]` runs a command on another machine, over ssh.\n" +
	"`rt completion bash|zsh|fish` prints a completion script.\n\n"

const keysIntro = "Press the prefix, `ctrl-b`, and then the key. `keys:` in `config.yaml` binds a key to any command line below.\n\n"

func commandsPage(table command.Table) []byte {
	return []byte(generated + "# Commands\n\n" + conventions + commands(table, "##"))
}

func keysPage(table command.Table) []byte {
	page := generated + "# Keys\n\n" + keysIntro + keys(table, "##")
	page += "## Commands for keys and the palette\n\nBeside these, both take the [commands](commands.md) that run in the server.\n\n| command | does |\n|---|---|\n"
	for _, c := range table {
		if c.Where == command.UI && !c.Hidden {
			page += fmt.Sprintf("| %s | %s |\n", code(c.Prepare().Usage()), c.Summary)
		}
	}
	return []byte(page)
}

func manPage(table command.Table) []byte {
	return md2man.Render([]byte("rt 1 \"\" Ragtime \"User Commands\"\n===\n\n# NAME\n\nrt - terminal multiplexer for coding agents\n\n" +
		"# SYNOPSIS\n\n**rt** [**--home** *folder*] [*command*]\n\n# COMMANDS\n\n" + conventions + commands(table, "###") +
		"\n# KEYS\n\n" + keysIntro + keys(table, "###")))
}

// sharedBy is how many commands must have the very same flag for it to be explained only once.
const sharedBy = 5

func commands(table command.Table, heading string) string {
	listed := slices.DeleteFunc(slices.Clone(table), func(c *command.Command) bool { return c.Where == command.UI || c.Hidden && c.Help == "" })
	users := map[string]int{}
	for _, c := range listed {
		c.Prepare().Flags.VisitAll(func(flag *pflag.Flag) { users[flagItem(flag)]++ })
	}
	var page strings.Builder
	page.WriteString("These flags mean the same for each command that takes them:\n\n")
	for _, item := range slices.Sorted(maps.Keys(users)) {
		if users[item] >= sharedBy {
			page.WriteString(item)
		}
	}
	for _, c := range listed {
		inv := c.Prepare()
		var shared, own []string
		inv.Flags.VisitAll(func(flag *pflag.Flag) {
			if item := flagItem(flag); users[item] >= sharedBy {
				shared = append(shared, "`--"+flag.Name+"`")
			} else {
				own = append(own, item)
			}
		})
		text := prose(strings.TrimSpace(c.Summary + ". " + inv.Details()))
		if shared != nil {
			text += "\nIt takes " + strings.Join(shared, ", ") + "."
		}
		fmt.Fprintf(&page, "\n%s `%s`\n\n%s\n", heading, strings.TrimSpace("rt "+inv.Usage()), text)
		if own != nil {
			page.WriteString("\n" + strings.Join(own, ""))
		}
	}
	return page.String()
}

func flagItem(flag *pflag.Flag) string {
	value, usage := pflag.UnquoteUsage(flag)
	if flag.NoOptDefVal == "" && flag.DefValue != "" {
		usage += " (default " + flag.DefValue + ")"
	}
	return fmt.Sprintf("- `%s`: %s\n", strings.TrimSpace("--"+flag.Name+" "+value), prose(usage))
}

func keys(table command.Table, heading string) string {
	groups := map[string]string{}
	for _, c := range table {
		for _, key := range c.Keys {
			line := strings.Join(append([]string{c.Name}, key.Args...), " ")
			groups[cmp.Or(c.Group, "Other")] += fmt.Sprintf("| %s | %s | %s |\n", code(key.Name), cmp.Or(key.Summary, c.Summary), code(line))
		}
	}
	var page strings.Builder
	for _, group := range slices.Sorted(maps.Keys(groups)) {
		fmt.Fprintf(&page, "%s %s\n\n| key | does | command |\n|---|---|---|\n%s\n", heading, group, groups[group])
	}
	return page.String()
}

func code(text string) string { return "`" + strings.ReplaceAll(text, "|", `\|`) + "`" }

// prose escapes what Markdown would take for a tag or for emphasis, and so drop. Code spans stay as they are.
func prose(text string) string {
	parts := strings.Split(text, "`")
	for i := 0; i < len(parts); i += 2 {
		parts[i] = markup.Replace(parts[i])
	}
	return strings.Join(parts, "`")
}

var markup = strings.NewReplacer("<", `\<`, ">", `\>`, "*", `\*`)
