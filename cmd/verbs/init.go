package verbs

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ragtime/cmd/cli/client"
	"ragtime/cmd/command"
	"ragtime/cmd/home/config"
	"ragtime/cmd/repo/git"
	"ragtime/cmd/repo/project"
	"ragtime/cmd/team/starter"
	"ragtime/cmd/work"
	"ragtime/rules"
	"ragtime/rules/yamlfile"
	"ragtime/term"
	"ragtime/term/confine"
)

type initArgs struct {
	Run string `flag:"run" value:"CMD" help:"the agents' command line; by default the setting default_agent, or a CLI that is installed"`
	Yes bool   `flag:"yes" short:"y" help:"ask nothing: land on the local branch, and trust the file unless the project has rules too"`
}

func init() {
	declare(command.Spec{
		Name: "init", Summary: "Write a team file that suits this project", Where: command.Local,
		Help: "It finds the branch, and the setup and the check for Go, npm, pnpm, yarn, Cargo, uv and make. It shows the file\n" +
			"and offers to trust it. It never overwrites one.",
	}, initProject)
}

func initProject(call *command.Call, args initArgs) error {
	place := project.At(call.Home, call.Caller.Cwd)
	if place.Top == "" {
		return fmt.Errorf("%s is not in a git repository: go to one, or run `git init` and make a first commit", call.Caller.Cwd)
	}
	dir := cmp.Or(place.Files(call.Home), place.Dir())
	path := filepath.Join(dir, work.TeamFile)
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s is there already, and stays as it is: edit it, or run `rt up`", path)
	} else if err := yamlfile.Misnamed(path); err != nil {
		return err
	}
	repo, err := git.Open(call.Context, place.Dir(), call.Caller.Env)
	if err != nil {
		return err
	}
	if committed, _ := repo.HasPath(call.Context, "HEAD", strings.TrimPrefix(place.Prefix+"/"+work.TeamFile, "/")); committed && git.IsSparse(repo.Dir) {
		return fmt.Errorf("%s is committed, but your sparse checkout leaves it out: run `git sparse-checkout add %s`", path, project.Folder)
	}
	team, err := starter.For(call.Context, repo, place.Prefix)
	if err != nil {
		return err
	}
	if team.Run = args.Run; strings.TrimSpace(team.Run) == "" {
		if team.Run, err = teamAgent(call); err != nil {
			return err
		}
	}
	user := questioner{call, bufio.NewReader(call.Stdin), args.Yes}
	if err := user.complete(&team); err != nil {
		return err
	}
	if err := createFile(path, team.String()); err != nil {
		return err
	}
	call.Printf("%s\n", term.SafeText(fmt.Sprintf("Wrote %s:\n\n%s", path, team)))
	return user.offerTrust(dir, team.String())
}

// teamAgent is the setting, or else the first CLI that is installed. It reads the settings itself, since no server need run.
func teamAgent(call *command.Call) (string, error) {
	settings, err := config.Load(call.Home.Config(), func(*config.Config, *yamlfile.File) error { return nil })
	if err != nil {
		return "", err
	}
	if run := cmp.Or(settings.DefaultAgent, firstInstalled(call.Caller, settings.CLIs())); run != "" {
		return run, nil
	}
	return "", fmt.Errorf("no agent CLI is installed (%s): install one, or give a command with --run", strings.Join(settings.CLIs().Names(), ", "))
}

func createFile(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

// questioner asks the user what a project's files cannot say.
type questioner struct {
	*command.Call
	answers *bufio.Reader
	yes     bool
}

// choose takes a choice or the start of one. No word means the first.
func (q questioner) choose(question string, choices ...string) (string, error) {
	for !q.yes {
		q.Printf("%s (%s) [%s] ", term.SafeText(question), strings.Join(choices, ", "), choices[0])
		line, err := q.answers.ReadString('\n')
		word := strings.ToLower(strings.TrimSpace(line))
		meant := slices.DeleteFunc(slices.Clone(choices), func(choice string) bool { return !strings.HasPrefix(choice, word) })
		if len(meant) == 1 || word == "" && err == nil {
			return meant[0], nil
		} else if err != nil {
			q.Printf("\n")
			return "", errors.New("there was no answer: run `rt init` in a terminal, or add --yes")
		}
	}
	return choices[0], nil
}

func (q questioner) complete(team *starter.Team) error {
	if team.Remote != "" {
		via, err := q.choose(fmt.Sprintf("  local  lands finished work on your own %[1]s, and pushes nothing\n  push   pushes it to %[2]s/%[1]s\n"+
			"  pr     opens a pull request for it, with gh\nWhich way?", team.Branch, team.Remote), "local", "push", "pr")
		if team.Via = work.Via(via); err != nil {
			return err
		}
	}
	if team.Check == nil {
		return nil
	}
	if why := confine.Prove(q.Context); why != nil {
		q.Printf("%s\n", term.SafeText(fmt.Sprintf("The check cannot be confined here: %v.\nNothing is checked, or lands, until `land:` says `confine: false`.", why)))
		answer, err := q.choose("Add that, and let agents' code do all that you can?", "no", "yes")
		team.Unconfined = answer == "yes"
		return err
	}
	return nil
}

// coversMore reports, and says so, if trust would cover more than the team file as it was shown.
func (q questioner) coversMore(dir, shown string) bool {
	var unseen string
	if others, _ := os.ReadDir(rules.ProjectRules(dir)); len(others) > 0 {
		unseen = "the rules in " + rules.ProjectRules(dir)
	} else if now, err := os.ReadFile(filepath.Join(dir, work.TeamFile)); err != nil || string(now) != shown {
		unseen = "the changes made to it just now"
	} else {
		return false
	}
	q.Printf("It is not trusted yet, since trust would also cover %s. Read those, then run `rt trust` and `rt up`.\n", term.SafeLine(unseen))
	return true
}

func (q questioner) offerTrust(dir, shown string) error {
	if q.coversMore(dir, shown) {
		return nil
	}
	if answer, _ := q.choose("Trust it, so that Ragtime may run these commands?", "yes", "no"); answer != "yes" { // no answer is a no
		q.Printf("It is not trusted yet. When it is as you want it, run `rt trust` and `rt up`.\n")
		return nil
	}
	if q.coversMore(dir, shown) { // the question may have waited long
		return nil
	}
	if err := client.Run(q.Context, q.Home, client.Request{Words: []string{"trust", "--", dir}, Start: true, Stderr: q.Stderr}); err != nil {
		return err
	}
	q.Printf("It is trusted. Start one agent with `rt new PROMPT`, or the team with `rt up`.\n" +
		"The team takes each task that you add with `rt task add TITLE --state pending`.\n")
	return nil
}
