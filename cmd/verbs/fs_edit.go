package verbs

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	xterm "golang.org/x/term"

	"ragtime/cmd/cli/client"
	"ragtime/cmd/command"
	"ragtime/term"
)

type fsEditArgs struct {
	Path string `arg:"PATH" complete:"path"`
}

func init() {
	declare(command.Spec{
		Name: "fs edit", Summary: "Edit a record in $EDITOR", Where: command.Local,
		Help: "NAME.md, or NAME alone, is the record as Markdown; NAME.json is its JSON. " +
			"The editor gets a copy, which is written back through the rules. If that is refused, the copy is kept.",
	}, fsEdit)
}

// editedCopy is a record in a temporary file.
type editedCopy struct {
	call       *command.Call
	path, file string
	original   []byte
}

func fsEdit(call *command.Call, args fsEditArgs) error {
	if ext := path.Ext(args.Path); ext != ".json" && ext != ".md" {
		args.Path += ".md"
	}
	var original bytes.Buffer
	if err := client.Run(call.Context, call.Home, client.Request{Words: []string{"fs", "cat", "--", args.Path}, Stdout: &original}); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "rt-edit-")
	if err != nil {
		return err
	}
	c := editedCopy{call, args.Path, filepath.Join(dir, path.Base(args.Path)), original.Bytes()}
	if err := os.WriteFile(c.file, c.original, 0o600); err != nil {
		return errors.Join(err, os.RemoveAll(dir))
	}
	for {
		if err = c.edit(); err == nil {
			return os.RemoveAll(dir)
		}
		if text, _ := os.ReadFile(c.file); bytes.Equal(text, c.original) {
			if !c.again(err) {
				return errors.Join(err, os.RemoveAll(dir))
			}
		} else if err = fmt.Errorf("%w\nYour text is kept in %s", err, c.file); !c.again(err) {
			return err
		}
	}
}

func (c editedCopy) edit() error {
	editor := c.call.By().Editor()
	// The variable is a shell command, as it is for git; the file's name stays an argument.
	cmd := exec.Command("/bin/sh", "-c", editor+` "$@"`, "sh", c.file)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("the editor %q failed (%w), so nothing was saved; $EDITOR chooses another", editor, err)
	}
	text, err := os.ReadFile(c.file)
	if err != nil || bytes.Equal(text, c.original) {
		return err
	}
	return client.Run(c.call.Context, c.call.Home, client.Request{Words: []string{"fs", "write", "--", c.path}, Stdin: bytes.NewReader(text)})
}

// again asks whether to go back to the editor, if there is someone to ask.
func (c editedCopy) again(why error) bool {
	if !xterm.IsTerminal(int(os.Stdin.Fd())) {
		return false
	}
	fmt.Fprintf(c.call.Stderr, "%s\n\nEdit again? [Y/n] ", term.SafeText(why.Error()))
	answer, err := bufio.NewReader(os.Stdin).ReadString('\n')
	return err == nil && slices.Contains([]string{"", "y", "yes"}, strings.ToLower(strings.TrimSpace(answer)))
}
