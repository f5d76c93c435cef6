package verbs

import (
	"cmp"
	"fmt"
	"slices"

	"ragtime/cmd/command"
	"ragtime/cmd/repo/project"
	"ragtime/score"
	"ragtime/term"
)

type trustArgs struct {
	Dir    string `arg:"DIR" optional:"true" complete:"dir"`
	Remove bool   `flag:"remove" help:"take trust back"`
}

func init() {
	declare(command.Spec{
		Name: "trust", Summary: "Let this project's rules and team file run, as they are now", Starts: true,
		Help: "Read the files in .ragtime/ first: they can start programs and approve your agents' tool calls. " +
			"After a change, the trusted rules keep running until you trust it too.",
	}, trustProject)
}

func trustProject(call *command.Call, args trustArgs) error {
	dir := call.Caller.Abs(cmp.Or(args.Dir, "."))
	root, engine := call.App.Work.Locate(call.Actor, dir).Root, call.App.Rules
	if root == "" {
		return fmt.Errorf("%s is in no project: that is a git repository, or a folder with %s/ in it", dir, project.Folder)
	}
	// Taking trust back would switch off the project's guards.
	if actor := call.Actor.Name; actor != score.Human {
		return fmt.Errorf("only the human gives trust or takes it back, and this is %s: ask them to run `rt trust`", actor)
	}
	if args.Remove {
		if err := engine.Distrust(root); err != nil {
			return err
		}
		call.Printf("%s is not trusted\n", term.SafeLine(root))
		return call.App.Work.FollowTrust()
	}
	p := engine.Inspect(root)
	if p.Misnamed != nil {
		return p.Misnamed
	}
	if len(p.Files) == 0 && p.Trusted {
		call.Printf("%s has no rules and no team file, so there is nothing to trust\n", term.SafeLine(root))
		return nil
	}
	if err := engine.Trust(root, p.Digest); err != nil {
		return err
	}
	if err := call.App.Work.FollowTrust(); err != nil {
		return err
	}
	call.Printf("%s is trusted with these as they are now:\n", term.SafeLine(root))
	for _, name := range p.Files {
		note := ""
		if slices.Contains(p.Changed, name) {
			note = "  (new or changed)"
		}
		call.Printf("  %s%s\n", term.SafeLine(name), note)
	}
	for _, name := range p.Changed {
		if !slices.Contains(p.Files, name) {
			call.Printf("  %s  (deleted)\n", term.SafeLine(name))
		}
	}
	if _, problem := call.App.Work.Project(root).Settings(); problem != nil {
		fmt.Fprintf(call.Stderr, "No work lands until this is mended, and trusted again: %s\n", term.SafeText(problem.Error()))
	}
	return nil
}
