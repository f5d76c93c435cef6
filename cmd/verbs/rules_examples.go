package verbs

import (
	"errors"
	"fmt"

	"ragtime/cmd/command"
	"ragtime/term"
)

func init() {
	declare(command.Spec{
		Name: "rules test", Summary: "Run the tests in rule files, without touching your records", Where: command.Local, Help: ruleFilesHelp,
	}, rulesTest)
}

func rulesTest(call *command.Call, args ruleFilesArgs) error {
	checker, err := args.checker(call)
	if err != nil {
		return err
	}
	results, failed := checker.Test(), 0
	if len(results) == 0 {
		return errors.New("there is nothing to run: add examples under `tests:`, as in `rt rules show builtin:task-state`")
	}
	for _, r := range results {
		if !r.Passed {
			failed++
		}
		switch name := term.SafeLine(r.Rule + ": " + r.Test); {
		case args.JSON:
		case r.Passed:
			call.Printf("ok    %s\n", name)
		default:
			call.Printf("FAIL  %s\n      %s\n", name, term.SafeLine(r.Failure))
			for _, line := range r.Log {
				call.Printf("      log: %s\n", term.SafeLine(line))
			}
		}
	}
	if args.JSON {
		err = call.PrintJSON(results)
	}
	if failed > 0 {
		return fmt.Errorf("%d of %d failed", failed, len(results))
	}
	return err
}
