package work

import (
	"slices"
	"strings"

	"ragtime/cmd/repo/git"
)

// UseEnv has the project's git, setup and check run with the human's variables, until the server stops.
func (p *Project) UseEnv(env []string) {
	env = slices.DeleteFunc(git.WithoutRepoVars(env), func(entry string) bool { return strings.HasPrefix(entry, "RAGTIME_") })
	p.env.Store(&env)
}

// Env returns the variables that UseEnv gave, or nil.
func (p *Project) Env() []string {
	if env := p.env.Load(); env != nil {
		return *env
	}
	return nil
}
