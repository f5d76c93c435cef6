package team

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"ragtime/cmd/command"
	"ragtime/cmd/repo/project"
	"ragtime/cmd/repo/worktree"
	"ragtime/mux/agent"
	"ragtime/term"
)

// site is a project, as one call of a command works on it.
type site struct {
	*command.Call
	root     string
	place    project.Place
	repo     *worktree.Project // once it is opened
	printing sync.Mutex
}

func siteAt(call *command.Call, dir string) (*site, error) {
	place := call.App.UseProject(call.Actor, dir)
	if place.Root == "" {
		return nil, fmt.Errorf("%s is in no project: go to a git repository, or to a folder with %s/ in it", dir, project.Folder)
	}
	return &site{Call: call, root: place.Root, place: place}, nil
}

func (s *site) lock() (unlock func(), err error) { return s.project().Lock(s.Context) }

func (s *site) say(format string, args ...any) {
	s.printing.Lock()
	defer s.printing.Unlock()
	s.Printf("%s\n", term.SafeLine(fmt.Sprintf(format, args...)))
}

// sessions returns those of the project's team, exited ones too.
func (s *site) sessions() (team []agent.Session) {
	for _, session := range s.App.Agents.List() {
		if session.Project == s.root && session.Team.Member != "" {
			team = append(team, session)
		}
	}
	return team
}

// CanRun looks for a program as a member's pane will.
func (s *site) CanRun(program string) bool {
	dirs := filepath.SplitList(s.Caller.Getenv("PATH"))
	if strings.Contains(program, "/") {
		dirs = []string{""}
	}
	for _, dir := range dirs {
		path := filepath.Join(dir, program)
		if !filepath.IsAbs(path) {
			path = filepath.Join(s.place.Dir(), path)
		}
		if info, err := os.Stat(project.Resolve(s.Home, path)); err == nil && !info.IsDir() && info.Mode()&0o111 != 0 {
			return true
		}
	}
	return program == "rt" // every pane has it
}

// ReportsCost reports whether a program is an agent CLI that says what it spends.
func (s *site) ReportsCost(program string) bool {
	cli := s.App.Agents.Harnesses().ByCommand([]string{program})
	return cli != nil && cli.ReportsCost
}
