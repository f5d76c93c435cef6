package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"ragtime/cmd/dev/e2e/rig"
	"ragtime/rules/yamlfile"
)

func TestTheManualShowsEveryDefault(t *testing.T) {
	page, err := os.ReadFile(filepath.Join("..", "..", "..", "docs", "settings.md"))
	rig.Check(t, err)
	_, example, _ := strings.Cut(string(page), "```yaml\n")
	example, _, _ = strings.Cut(example, "```")
	file, err := yamlfile.Parse("settings.md", []byte(example))
	rig.Check(t, err)
	var shown Config
	rig.Check(t, file.Decode(&shown))
	if diff := cmp.Diff(*Default(), shown, cmpopts.EquateEmpty()); diff != "" {
		t.Error(diff)
	}
}
