package scripts

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestAScriptNamesWhatItRunsAndNotWhatItReads(t *testing.T) {
	for script, want := range map[string][]string{
		"cd api && ./test.sh; python3.12 -u run.py data.csv":  {"api/run.py", "api/test.sh", "run.py", "test.sh"},
		`sh -c "timeout 60 bash 'ci/all.sh'"`:                 {"ci/all.sh", "timeout"},
		"bash -o errexit ci/run.sh data; timeout 5m ./ci/all": {"ci/all", "ci/run.sh", "errexit"},
		"timeout -s KILL $LIMIT ./a.sh; uv run b.sh":          {"a.sh", "b.sh"},
		". ./env.sh; go test ./...; grep -q good state":       {"env.sh"},
		"python -m pytest test_a.py; node --test a.test.js":   nil,
	} {
		if got := slices.Sorted(slices.Values(Files(script, ""))); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %q", script, got)
		}
	}
}

func FuzzFinder(f *testing.F) {
	f.Add("make -C a b; npm run x", "b: c\n\t$(MAKE) -C . b\nc:\n\tnpm t\n")
	f.Add("cd a; yarn", `{"scripts": {"test": "cd a && npm test", "prepare": "make"}}`)
	f.Fuzz(func(t *testing.T, script, text string) {
		// Every folder has such a file, as far as a repository can go.
		finder := NewFinder(func(file string) string {
			if strings.Count(file, "/") > 3 {
				return ""
			}
			return text
		})
		finder.Script(script, "")
		for part := range finder.Found {
			if part.File == "" {
				t.Errorf("%+v names no file", part)
			}
		}
	})
}
