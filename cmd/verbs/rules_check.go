package verbs

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"

	"ragtime/cmd/command"
	"ragtime/cmd/repo/project"
	"ragtime/cmd/work/queue"
	"ragtime/rules"
	"ragtime/rules/yamlfile"
	"ragtime/term"
)

// ruleFilesArgs choose rule files to work on with no server.
type ruleFilesArgs struct {
	command.Query
	Paths []string `arg:"FILE" optional:"true" complete:"file"`
}

const ruleFilesHelp = "FILE is a rule file, a folder of them, or a built-in rule's name. " +
	"The default is the built-in rules, the home's and this project's. No server is needed."

func init() {
	declare(command.Spec{
		Name: "rules check", Summary: "Find the mistakes in rule files", Where: command.Local, Help: ruleFilesHelp,
	}, rulesCheck)
}

func rulesCheck(call *command.Call, args ruleFilesArgs) error {
	checker, err := args.checker(call)
	if err != nil {
		return err
	}
	list, failed := checker.Check(), 0
	for _, r := range list {
		if r.Problem != "" {
			failed++
			fmt.Fprintln(call.Stderr, term.SafeLine(r.Problem))
		} else if !args.JSON {
			call.Printf("ok  %s\n", term.SafeLine(r.Name))
		}
	}
	if args.JSON {
		err = call.PrintJSON(list)
	}
	if failed > 0 {
		return &command.Exit{Code: 1}
	}
	return err
}

func (args ruleFilesArgs) checker(call *command.Call) (*rules.Checker, error) {
	checker := rules.NewChecker(queue.StepJSON)
	for _, path := range args.Paths {
		if checker.AddBuiltIn(path) {
			continue
		}
		if err := checker.Add(call.Caller.Abs(path)); errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%s is not a file, a folder or the name of a built-in rule", path)
		} else if err != nil {
			return nil, err
		}
	}
	if len(args.Paths) > 0 {
		return checker, nil
	}
	checker.AddBuiltIn("")
	return checker, addOwnRules(checker, call)
}

// addOwnRules chooses the rules of the home and of the caller's project.
func addOwnRules(checker *rules.Checker, call *command.Call) error {
	folders := []string{call.Home.Rules()}
	place := project.At(call.Home, call.Caller.Cwd)
	if dir := cmp.Or(place.Files(call.Home), place.Dir()); dir != "" {
		folders = append(folders, rules.ProjectRules(dir))
	}
	for _, folder := range folders {
		if err := yamlfile.MisnamedFolder(folder); err != nil {
			return err
		}
		if err := checker.Add(folder); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
