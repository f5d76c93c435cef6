package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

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
	{"core.filesRefLockTimeout", "1000"}, // agents commit all the time
	{"reftable.lockTimeout", "2000"},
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

// changesOutcome matches the variables that change what a command reads or prints, or that were meant for one command.
var changesOutcome = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^GIT_(CONFIG=|CONFIG_PARAMETERS=|CONFIG_(GLOBAL|SYSTEM)=[^/]|TRACE|TEST_|DIFF_|EXTERNAL_DIFF|[A-Z]+_PATHSPECS=|` +
		`ATTR_SOURCE=|REFLOG_ACTION=|GRAFT_FILE=|SHALLOW_FILE=|QUARANTINE_PATH=|DEFAULT_HASH=|FLUSH=)`)
})

// environment has the user's variables, and after them those that overrule.
func (r Repo) environment() []string {
	env := WithoutRepoVars(r.callerEnv)
	if !r.asUser {
		env = slices.DeleteFunc(env, func(entry string) bool {
			return strings.HasPrefix(entry, "GIT_") && changesOutcome().MatchString(entry)
		})
	}
	env = append(env, "GIT_TERMINAL_PROMPT=0", "GIT_EDITOR=:")
	if r.GitDir != "" {
		env = append(env, "GIT_DIR="+r.GitDir)
		if !r.Bare {
			env = append(env, "GIT_WORK_TREE="+r.Dir)
		}
	}
	if r.index != "" {
		env = append(env, "GIT_INDEX_FILE="+r.index)
	}
	if r.objects != "" {
		env = append(env, "GIT_OBJECT_DIRECTORY="+r.objects)
	}
	if r.asUser {
		return env
	}
	if path := r.variable("PATH"); path != "" { // a relative entry would lead into the worktree
		dirs := slices.DeleteFunc(filepath.SplitList(path), func(dir string) bool { return !filepath.IsAbs(dir) })
		env = append(env, "PATH="+strings.Join(dirs, ":"))
	}
	env = append(env, "LANGUAGE=en", "GIT_OPTIONAL_LOCKS=0", "GIT_LITERAL_PATHSPECS=1", "GIT_NO_REPLACE_OBJECTS=1")
	if r.GitDir == "" {
		return env
	}
	count, _ := strconv.Atoi(r.variable("GIT_CONFIG_COUNT")) // Open has had git refuse one that is no number
	for _, s := range r.overrides() {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, s.key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, s.value))
		count++
	}
	return append(env, fmt.Sprint("GIT_CONFIG_COUNT=", count))
}

// variable returns one of the user's.
func (r Repo) variable(name string) string {
	for _, entry := range slices.Backward(r.callerEnv) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

func (r Repo) overrides() []setting {
	all := slices.Clone(always)
	if r.setting("user.name") == "" {
		all = append(all, setting{"user.name", "Ragtime"})
	}
	if r.setting("user.email") == "" && r.variable("EMAIL") == "" {
		all = append(all, setting{"user.email", "ragtime@localhost"})
	}
	if r.setting("checkout.workers") == "" {
		all = append(all, setting{"checkout.workers", strconv.Itoa(max(runtime.NumCPU(), 4))}) // they also wait for the disk
	}
	if r.objects != "" {
		all = append(all, setting{"lfs.storage", r.objects + "/lfs"}, setting{"core.looseCompression", "0"})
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
	const keys = `^(include.*\.path|user\.(name|email)|core\.ignorecase|commit\.gpgsign|checkout\.workers|filter\..*\.(clean|smudge|process)|merge\..*\.driver|diff\..*\.textconv|hook\..*\.command)$`
	out, err := r.run(ctx, "config", "-z", "--get-regexp", keys)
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

// isOn reads a setting that is true or false.
func (r Repo) isOn(key string) bool {
	return slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(r.setting(key)))
}

func (r Repo) setting(key string) string {
	for _, s := range slices.Backward(r.config) {
		if s.key == key {
			return s.value
		}
	}
	return ""
}
