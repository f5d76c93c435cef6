package term

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"ragtime/cmd/dev/e2e/need"
)

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func glob(t testing.TB, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("no files match %s: %v", pattern, err)
	}
	return paths
}

type probeCase struct {
	Size  [2]int
	Steps []struct {
		Write    string
		WriteHex string `json:"write_hex"`
		Resize   []int
	}
	Want struct {
		Screen, History []string
		Cursor          *[2]int
		Reply, Fg, Link string
	}
}

// faults runs the case, and lists what came out wrong.
func (c probeCase) faults(kind Kind) (faults []string) {
	p := newProbe(kind, c.Size[0], c.Size[1])
	for _, step := range c.Steps {
		raw, _ := hex.DecodeString(step.WriteHex)
		p.write(step.Write + string(raw))
		if step.Resize != nil {
			p.Resize(step.Resize[0], step.Resize[1])
		}
	}
	check := func(asked bool, got, want any) {
		if asked && got != want {
			faults = append(faults, fmt.Sprintf("got %#v, want %#v", got, want))
		}
	}
	want, style := c.Want, p.cell(0, 0).Style
	check(want.Screen != nil, p.screen(), strings.Join(want.Screen, "|"))
	check(want.History != nil, p.history(), strings.Join(want.History, "|"))
	check(want.Fg != "", fmt.Sprintf("%06x", uint32(style.Fg^colorRGB)), want.Fg)
	check(want.Link != "", style.Link.URL(), want.Link)
	check(!regexp.MustCompile(want.Reply).MatchString(p.replies), p.replies, want.Reply)
	if want.Cursor != nil {
		check(true, p.at(), *want.Cursor)
	}
	return faults
}

func TestProbes(t *testing.T) {
	var cases map[string]probeCase
	if err := json.Unmarshal(readFile(t, need.Shared(t, "terminal-probes.json")), &cases); err != nil {
		t.Fatal(err)
	}
	passedByVT10x := 0
	for name, c := range cases {
		if faults := c.faults(Native); faults != nil {
			t.Errorf("%s: %s", name, faults)
		}
		if c.faults(VT10x) == nil {
			passedByVT10x++
		}
	}
	t.Logf("guarded vt10x passes %d of %d", passedByVT10x, len(cases))
}

func TestAlacrittyRecordings(t *testing.T) {
	replayAll(t, need.Shared(t, "terminal-recordings"))
}

func TestOwnRecordings(t *testing.T) { replayAll(t, "testdata/recordings") }

// replayAll compares the screen after each NAME.COLSxROWS.raw with its .txt.
func replayAll(t *testing.T, dir string) {
	paths, passedByVT10x := glob(t, filepath.Join(dir, "*.raw")), 0
	for _, path := range paths {
		stem := strings.TrimSuffix(path, ".raw")
		var cols, rows int
		if _, err := fmt.Sscanf(filepath.Ext(stem), ".%dx%d", &cols, &rows); err != nil {
			t.Fatal(err)
		}
		want := strings.TrimRight(string(readFile(t, stem+".txt")), "\n")
		replay := func(kind Kind) string {
			p := newProbe(kind, cols, rows).write(string(readFile(t, path)))
			checkInvariants(t, p)
			return strings.TrimRight(Capture(p, CaptureOptions{}), "\n")
		}
		if diff := cmp.Diff(want, replay(Native)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", filepath.Base(path), diff)
		}
		if replay(VT10x) == want {
			passedByVT10x++
		}
	}
	t.Logf("guarded vt10x passes %d of %d", passedByVT10x, len(paths))
}
