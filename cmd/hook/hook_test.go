package hook

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"ragtime/cmd/home"
	"ragtime/cmd/wire"
)

func TestItSpeaksTheServersProtocol(t *testing.T) {
	if wireVersion != wire.Version || !slices.Equal([]wire.Kind{hello, input, output, done}, []wire.Kind{wire.Hello, wire.Input, wire.Output, wire.Done}) {
		t.Error("package wire has changed")
	}
}

func TestItFindsTheSameServerAsOtherCommands(t *testing.T) {
	t.Setenv("RAGTIME_HOME", "")
	t.Setenv("RAGTIME_SOCKET", "")
	for _, setting := range [][2]string{{"HOME", "/user"}, {"RAGTIME_SOCKET", home.Home("/pane").Socket()}, {"RAGTIME_HOME", "/chosen"}} {
		t.Setenv(setting[0], setting[1])
		if want, err := home.Find(""); err != nil || usualSocket() != want.Socket() {
			t.Errorf("with %s: got %s; want %s (%v)", setting[0], usualSocket(), want.Socket(), err)
		}
	}
}

func TestItImportsNothingThatInitialisesLate(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", ".").Output()
	if err != nil || slices.Contains(strings.Fields(string(out)), "reflect") {
		t.Errorf("it depends on (%v):\n%s", err, out)
	}
}
