package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
)

type setting struct{ key, value string }

// always overrules the user's settings in every command that they did not ask for.
var always = []setting{
	{"core.hooksPath", os.DevNull},
	{"core.fsmonitor", "false"},
	{"core.splitIndex", "false"},
	{"commit.gpgsign", "false"},
	{"tag.gpgsign", "false"},
	{"log.showSignature", "false"},
	{"merge.verifySignatures", "false"},
	{"rerere.enabled", "false"},
	{"submodule.recurse", "false"},
	{"fetch.recurseSubmodules", "false"},
	{"diff.ignoreSubmodules", "dirty"},
	{"i18n.logOutputEncoding", "UTF-8"},
	{"i18n.commitEncoding", "UTF-8"},
	{"gc.auto", "0"},
	{"maintenance.auto", "false"},
}

// AsUser returns the checkout for a command that the user asked for, such as a push. Their hooks
// run, and their ways to reach a remote hold. It has no effect on an agent's worktree.
func (r Repo) AsUser() Repo {
	r.asUser = r.trusted == ""
	return r
}

// WithoutRepoVars returns env without the variables that tie git to one repository, as a hook's do.
func WithoutRepoVars(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains([]string{
			"GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_PREFIX", "GIT_INDEX_FILE",
			"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_NAMESPACE",
		}, name)
	})
}

// withIndex returns the checkout with another file for its index.
func (r Repo) withIndex(file string) Repo {
	r.index = file
	return r
}

func (r Repo) environment() []string {
	env := []string{"GIT_TERMINAL_PROMPT=0", "GIT_EDITOR=:"}
	if r.GitDir != "" {
		env = append(env, "GIT_DIR="+r.GitDir)
		if !r.Bare {
			env = append(env, "GIT_WORK_TREE="+r.Dir)
		}
	}
	if r.index != "" {
		env = append(env, "GIT_INDEX_FILE="+r.index)
	}
	if r.asUser {
		return append(WithoutRepoVars(r.callerEnv), env...)
	}
	for _, entry := range r.callerEnv {
		if path, ok := strings.CutPrefix(entry, "PATH="); ok { // a relative entry would lead into the worktree
			dirs := slices.DeleteFunc(filepath.SplitList(path), func(dir string) bool { return !filepath.IsAbs(dir) })
			entry = "PATH=" + strings.Join(dirs, ":")
		}
		if !strings.HasPrefix(entry, "GIT_") {
			env = append(env, entry)
		}
	}
	env = append(env, "LANGUAGE=en", "GIT_OPTIONAL_LOCKS=0", "GIT_LITERAL_PATHSPECS=1", "GIT_NO_REPLACE_OBJECTS=1")
	if r.GitDir == "" {
		return env
	}
	overrides := r.overrides()
	for i, s := range overrides {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, s.key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, s.value))
	}
	return append(env, fmt.Sprint("GIT_CONFIG_COUNT=", len(overrides)))
}

func (r Repo) overrides() []setting {
	all := slices.Clone(always)
	if r.setting("user.name") == "" {
		all = append(all, setting{"user.name", "Ragtime"})
	}
	if r.setting("user.email") == "" {
		all = append(all, setting{"user.email", "ragtime@localhost"})
	}
	if r.setting("checkout.workers") == "" {
		all = append(all, setting{"checkout.workers", "0"}) // one for each core
	}
	for _, s := range r.config {
		section, _, _ := strings.Cut(s.key, ".")
		switch {
		case section == "hook":
			all = append(all, setting{strings.TrimSuffix(s.key, "command") + "enabled", "false"})
		case r.trusted == "" || s.value == "":
		case section == "merge":
			all = append(all, setting{s.key, "git merge-file %A %O %B"})
		case section == "diff":
			all = append(all, setting{s.key, "cat"})
		case section == "filter" && !strings.HasPrefix(s.key, "filter.lfs."):
			// Without its filter a file would be stored wrongly, perhaps unencrypted. So it runs, but where
			// a script that it names is the user's copy. LFS runs no script, and looks at the file itself.
			all = append(all, setting{s.key, "cd " + shellquote.Join(r.trusted) + " || exit; " + s.value})
		}
	}
	return all
}

func (r Repo) readConfig(ctx context.Context) (config []setting, err error) {
	const keys = `^(user\.(name|email)|commit\.gpgsign|checkout\.workers|filter\..*\.(clean|smudge|process)|merge\..*\.driver|diff\..*\.textconv|hook\..*\.command)$`
	out, err := r.Run(ctx, "config", "-z", "--get-regexp", keys)
	if err != nil && !Exited(err, 1) {
		return nil, err
	}
	for _, entry := range Fields(out) {
		key, value, valued := strings.Cut(entry, "\n")
		if !valued {
			value = "true"
		}
		config = append(config, setting{key, value})
	}
	return config, nil
}

func (r Repo) setting(key string) string {
	for _, s := range slices.Backward(r.config) {
		if s.key == key {
			return s.value
		}
	}
	return ""
}
