package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// FilterCommands returns the commands of the user's filters, which git runs on files as it stores them and checks them out.
func (r Repo) FilterCommands() (commands []string) {
	for _, s := range r.config {
		if strings.HasPrefix(s.key, "filter.") && s.value != "" {
			commands = append(commands, s.value)
		}
	}
	return commands
}

// ShareFilterKeys lets the filters work in a new checkout. Some, as git-crypt does, keep their keys in the git
// directory of the checkout that was unlocked, in a folder that starts their name.
func (r Repo) ShareFilterKeys(users Repo) error {
	entries, err := os.ReadDir(users.GitDir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := entry.Name()
		ofFilter := slices.ContainsFunc(users.config, func(s setting) bool {
			return strings.HasPrefix(s.key, "filter."+name+".") || strings.HasPrefix(s.key, "filter."+name+"-")
		})
		if ofFilter && name != "lfs" && !r.Has(name) { // LFS finds its own
			if err := os.Symlink(filepath.Join(users.GitDir, name), filepath.Join(r.GitDir, name)); err != nil {
				return err
			}
		}
	}
	return nil
}
