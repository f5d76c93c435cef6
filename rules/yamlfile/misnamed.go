package yamlfile

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Misnamed looks beside path for a file that was surely meant to be it, such as team.yml for team.yaml.
// To pass over one would leave its settings out of force with no word.
func Misnamed(path string) error { return misnamed(path, false) }

// MisnamedFolder is Misnamed for a folder, such as rules/, whose place rule/ or rules.yaml may have taken.
func MisnamedFolder(path string) error { return misnamed(path, true) }

func misnamed(path string, isFolder bool) error {
	dir, right := filepath.Split(path)
	entries, _ := os.ReadDir(dir) // reading path itself names a folder that cannot be read
	exists := slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() == right })
	for _, entry := range entries {
		switch name := entry.Name(); {
		case name == right || entry.IsDir() && !isFolder || !NearlyNamed(name, right):
		case isFolder:
			return fmt.Errorf("%s is not read: only the files in %s/ are", filepath.Join(dir, name), path)
		case !exists && filepath.Ext(right) != ".yaml":
			return fmt.Errorf("%s is not read: it must be named %s", filepath.Join(dir, name), right)
		case !exists:
			return fmt.Errorf("%s is not read: it must be YAML, and be named %s", filepath.Join(dir, name), right)
		case strings.EqualFold(strings.Replace(name, ".yml", ".yaml", 1), right):
			return fmt.Errorf("%s is not read, since %s is there too: keep only that one", filepath.Join(dir, name), right)
		}
	}
	return nil
}

// NearlyNamed reports whether a file's name is right but for its letter case, its ending, or a slip of the hand.
// A backup's is not, and nor is that of a file for another purpose, such as team-2.yaml.
func NearlyNamed(name, right string) bool {
	stem, endings, _ := strings.Cut(strings.ToLower(strings.Trim(name, ". ")), ".")
	rightStem, _, _ := strings.Cut(strings.TrimPrefix(right, "."), ".")
	for ending := range strings.SplitSeq(endings, ".") {
		if !slices.Contains([]string{"", "yml", "json", "toml", "txt"}, ending) && !swapped(ending, "yaml") {
			return false
		}
	}
	stem = strings.ReplaceAll(strings.ReplaceAll(stem, "-", ""), "_", "")
	return swapped(stem, rightStem) || stem == rightStem+"s" || stem+"s" == rightStem
}

// swapped reports whether a word is right, but perhaps for two neighbouring letters.
func swapped(word, right string) bool {
	for i := 1; i < len(right); i++ {
		if word == right[:i-1]+right[i:i+1]+right[i-1:i]+right[i+1:] {
			return true
		}
	}
	return word == right
}
