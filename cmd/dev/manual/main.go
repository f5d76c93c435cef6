// Manual writes what is generated from the command table.
//
//	manual pages DIR    commands.md and keys.md
//	manual extras DIR   the man page and completions, laid out as under /usr/share
package main

import (
	"bytes"
	"errors"
	"log"
	"os"
	"path/filepath"

	"ragtime/cmd/cli"
	"ragtime/cmd/command"
	"ragtime/cmd/verbs"
)

func main() {
	generators := map[string]func(command.Table) (map[string][]byte, error){"pages": pages, "extras": extras}
	if len(os.Args) != 3 || generators[os.Args[1]] == nil {
		log.Fatal("usage: manual pages|extras DIR")
	}
	files, err := generators[os.Args[1]](verbs.Table())
	for name, content := range files {
		path := filepath.Join(os.Args[2], name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, content, 0o644))
	}
	if err != nil {
		log.Fatal(err)
	}
}

func pages(table command.Table) (map[string][]byte, error) {
	return map[string][]byte{"commands.md": commandsPage(table), "keys.md": keysPage(table)}, nil
}

func extras(table command.Table) (map[string][]byte, error) {
	root := cli.Tree(table, table)
	var bash, zsh, fish bytes.Buffer
	err := errors.Join(root.GenBashCompletionV2(&bash, true), root.GenZshCompletion(&zsh), root.GenFishCompletion(&fish, true))
	return map[string][]byte{
		"man/man1/rt.1":                     manPage(table),
		"bash-completion/completions/rt":    bash.Bytes(),
		"zsh/site-functions/_rt":            zsh.Bytes(),
		"fish/vendor_completions.d/rt.fish": fish.Bytes(),
	}, err
}
