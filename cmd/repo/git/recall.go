package git

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// Opening a checkout takes two gits, which is a large share of a small command. So what they said is used again while
// the files that it came from are the same. Where git keeps the system's settings is not known, hence the time limit.
const recallFor = time.Minute

// opened is what Open last found in a directory.
type opened struct {
	repo    Repo
	sources string // sums up what it depends on
	until   time.Time
}

var lastOpened sync.Map // by directory

func remember(dir string, r Repo) {
	if sources, settled := r.sources(dir); settled {
		lastOpened.Store(dir, opened{r, sources, time.Now().Add(recallFor)})
	}
}

func recall(dir string, env []string) (Repo, bool) {
	value, _ := lastOpened.Load(dir)
	last, ok := value.(opened)
	if !ok || time.Now().After(last.until) {
		lastOpened.Delete(dir)
		return Repo{}, false
	}
	last.repo.callerEnv = env
	sources, _ := last.repo.sources(dir)
	return last.repo, sources == last.sources
}

// sources is not settled if a file is so new that it may have changed while git read it, or if it cannot be known.
func (r Repo) sources(dir string) (sum string, settled bool) {
	home := r.variable("HOME")
	files := []string{
		r.CommonDir + "/config", r.GitDir + "/config.worktree", home + "/.gitconfig", "/etc/gitconfig",
		cmp.Or(r.variable("XDG_CONFIG_HOME"), home+"/.config") + "/git/config", r.variable("GIT_CONFIG_GLOBAL"), r.variable("GIT_CONFIG_SYSTEM"),
	}
	state := []any{stampOf(filepath.Join(dir, ".git"))}
	for _, entry := range r.callerEnv {
		if strings.HasPrefix(entry, "GIT_") {
			state = append(state, entry)
		}
	}
	settled = dir == r.Dir && !r.Bare && !slices.ContainsFunc(r.config, func(s setting) bool { return strings.HasPrefix(s.key, "include") })
	for _, file := range files {
		if info, err := os.Stat(file); err == nil {
			state, settled = append(state, file, stampFrom(info)), settled && time.Since(info.ModTime()) > time.Second
		}
	}
	return fmt.Sprint(state...), settled
}
