package rules

import (
	"testing"

	"ragtime/rules/rulefile"
)

func TestOnlyEarlierVersionsOfTheLandingRulesAreOutdated(t *testing.T) {
	for _, f := range builtInFolder(rulefile.Parse).files {
		if name := outdatedCopyOf(f.data); name != "" || len(f.data) == 0 {
			t.Errorf("today's %s is taken for an earlier %q, or is empty", f.path, name)
		}
	}
	for name, script := range map[string]string{
		"builtin:landing-work":     `jobs.run(["rt:land-" + verb, task["id"]])`,
		"builtin:landing-gate":     `def divert(task): pass`,
		"builtin:landing-commands": `def land_work(task): pass`,
	} {
		if got := outdatedCopyOf([]byte("name: " + name + "\n" + script)); got != name {
			t.Errorf("an earlier %s is taken for %q", name, got)
		}
	}
}
