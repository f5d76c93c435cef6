// Package manual holds the README and the pages under docs to the product.
package manual

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/need"
	"ragtime/cmd/dev/e2e/rig"
	"ragtime/cmd/dev/e2e/sessions"
	"ragtime/cmd/verbs"
)

func TestMain(m *testing.M) { rig.Main(m, sessions.StandInPackage) }

// pages maps each page's path to its text.
func pages(t *testing.T) map[string]string {
	paths, err := filepath.Glob(filepath.Join(need.Root(), "docs", "*.md"))
	rig.Check(t, err)
	texts := map[string]string{}
	for _, path := range append(paths, filepath.Join(need.Root(), "README.md")) {
		text, err := os.ReadFile(path)
		rig.Check(t, err)
		texts[path] = string(text)
	}
	return texts
}

func TestCommandsAndFlagsExist(t *testing.T) {
	table := verbs.Table()
	mention := regexp.MustCompile("(?m)(?:`|^|^\\$ )rt ([a-z][^`\n#|>;]*)")
	for path, text := range pages(t) {
		for _, line := range mention.FindAllStringSubmatch(text, -1) {
			words := strings.Fields(strings.NewReplacer("[", "", "]", "").Replace(line[1]))
			c, args := table.Find(words)
			if c == nil {
				if !slices.Contains([]string{"fs", "task", "rules", "completion"}, strings.Join(words, " ")) && words[0] != "completion" {
					t.Errorf("%s: no such command: %s", filepath.Base(path), line[0])
				}
				continue
			}
			for _, arg := range args {
				if arg == "--" {
					break
				}
				if flag, ok := strings.CutPrefix(arg, "--"); ok && c.Prepare().Flags.Lookup(flag) == nil {
					t.Errorf("%s: no flag %s: %s", filepath.Base(path), arg, line[0])
				}
			}
		}
	}
}

// anchors names a page's headings as GitHub does. A line in a block of code is no heading.
func anchors(page string) (names []string) {
	prose := regexp.MustCompile("(?ms)^```.*?^```").ReplaceAllString(page, "")
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(prose, -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return names
}

func TestTheReadmeLinksToEveryPage(t *testing.T) {
	all := pages(t)
	readme := all[filepath.Join(need.Root(), "README.md")]
	for path := range all {
		if name := filepath.Base(path); name != "README.md" && !strings.Contains(readme, "](docs/"+name+")") {
			t.Errorf("the README does not link to %s", name)
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	all := pages(t)
	for path, text := range all {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(text, -1) {
			target := path
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			if _, err := os.Stat(target); err != nil || link[2] != "" && !slices.Contains(anchors(all[target]), link[2]) {
				t.Errorf("%s: %s leads nowhere", filepath.Base(path), link[0])
			}
		}
	}
}

func TestGeneratedPagesAreCurrent(t *testing.T) {
	dir := t.TempDir()
	generate := exec.Command("go", "run", "./cmd/dev/manual", "pages", dir)
	generate.Dir = need.Root()
	if out, err := generate.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for _, name := range []string{"commands.md", "keys.md"} {
		want, err := os.ReadFile(filepath.Join(dir, name))
		rig.Check(t, err)
		if pages(t)[filepath.Join(need.Root(), "docs", name)] != string(want) {
			t.Errorf("docs/%s is out of date: run `make docs`", name)
		}
	}
}
