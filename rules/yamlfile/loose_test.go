package yamlfile

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

type loose struct {
	Mouse   bool   `yaml:"mouse"`
	Confine *bool  `yaml:"confine"`
	Name    string `yaml:"name"`
	Check   string `yaml:"check" loose:"script"`
}

func decodeLoose(t *testing.T, text string) (l loose) {
	t.Helper()
	file, err := Parse("f", []byte(text))
	if err == nil {
		err = file.Decode(&l)
	}
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func TestOnAndOffAreTrueAndFalse(t *testing.T) {
	if l := decodeLoose(t, "mouse: On\nconfine: no\nname: off"); !l.Mouse || l.Confine == nil || *l.Confine || l.Name != "off" {
		t.Errorf("got %+v", l)
	}
}

func TestAListOfCommandsFailsIfAnyDoes(t *testing.T) {
	for list, passes := range map[string]bool{
		`[true, "cd / && true", 'test "$PWD" = /']`: true,
		`["true # a comment", "exit 0"]`:            true,
		`[false, true]`:                             false,
		`["false && true", true]`:                   false,
		`["! true", true]`:                          false,
		`["false\ntrue", true]`:                     false,
	} {
		script := decodeLoose(t, "check: "+list).Check
		if err := exec.Command("/bin/sh", "-ec", script).Run(); (err == nil) != passes {
			t.Errorf("%s gave %q, which ended with %v", list, script, err)
		}
	}
}

func TestLinesOfAScriptAreNotJoinedUnasked(t *testing.T) {
	for text, refused := range map[string]bool{
		"check:\n  lint\n  test\n": true, "check: lint\r\n  test\r\nname: a": true, "check: lint\n\n  test": true,
		"check: >\n  test\n  -v\n": false, "check: |\n  lint\n  test\n": false, "name: a\n  b\n": false,
		"check:\n  test\n\n# why\nname: a": false, "check: test # why\n  # and how\n\nname: a\n": false, "{check: test,\n name: a}": false,
	} {
		file, err := Parse("f", []byte(text))
		if err == nil {
			err = file.Decode(&loose{})
		}
		if (err != nil) != refused || refused && !strings.HasPrefix(err.Error(), "f:1: YAML would join") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestAFileThatIsNearlyNamedRightIsRefused(t *testing.T) {
	for name, refused := range map[string]bool{
		"team.yml": true, "Team.YAML": true, "teams.yaml": true, "taem.yaml": true, "team.yaml.txt": true, "team.yalm": true, "team.json": true, "team": true, ".team.yaml": true,
		"team.yaml": false, "team.yaml.bak": false, "team.yaml~": false, ".team.yaml.swp": false, "team-2.yaml": false, "team.md": false, "team.example.yaml": false, "meta.yaml": false,
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
		if err := Misnamed(filepath.Join(dir, "team.yaml")); (err != nil) != refused {
			t.Errorf("%s: %v", name, err)
		}
	}
}
