//go:build agents && linux

package realagents

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"ragtime/cmd/agents/clis"
	"ragtime/cmd/dev/e2e/need"
	"ragtime/cmd/dev/e2e/rig"
)

const versionRow = "tested version"

// latest is true when the newest versions are installed in place of the tested ones.
func latest() bool { return os.Getenv("LATEST") != "" }

// compareTable holds the manual's table to the columns that were seen. With UPDATE set, it writes them there.
func compareTable(t *testing.T, seen *sync.Map) {
	path := filepath.Join(need.Root(), "docs", "clis.md")
	page, err := os.ReadFile(path)
	rig.Check(t, err)
	old := regexp.MustCompile(`(?m)^\| \| Claude Code.*\n(\|.*\n)+`).FindString(string(page))
	cells := map[[2]string]string{} // by row and title
	rows := strings.Split(old, "\n")
	for _, row := range rows {
		titles, words := strings.Split(rows[0], "|"), strings.Split(row, "|")
		for i := 2; i < min(len(titles), len(words)); i++ {
			cells[[2]string{strings.TrimSpace(words[1]), strings.TrimSpace(titles[i])}] = strings.TrimSpace(words[i])
		}
	}
	update, lines := os.Getenv("UPDATE") != "", []string{"| |", "|---|"}
	for _, check := range checks {
		lines = append(lines, "| "+check.row+" |")
	}
	for _, cli := range clis.Builtin() {
		lines[0], lines[1] = lines[0]+" "+cli.Title+" |", lines[1]+"---|"
		column, ran := seen.Load(cli.Name)
		for i, check := range checks {
			cell := cells[[2]string{check.row, cli.Title}]
			if ran {
				found := column.([]string)[i]
				if found != cell && !update && (check.row != versionRow || !latest()) {
					t.Errorf("%s, %s: the manual says %q, and it was %q; UPDATE=1 rewrites it", cli.Title, check.row, cell, found)
				}
				cell = found
			}
			lines[i+2] += " " + cell + " |"
		}
	}
	if update {
		rig.Check(t, os.WriteFile(path, []byte(strings.Replace(string(page), old, strings.Join(lines, "\n")+"\n", 1)), 0o644))
	}
}
