package starter

import (
	"strings"
	"testing"

	"ragtime/rules/yamlfile"
)

func TestEachToolGetsItsCommands(t *testing.T) {
	const tested = `{"scripts": {"test": "vitest"}}`
	for want, files := range map[string]map[string]string{
		"go mod download | go test ./...":                        {"go.mod": ""},
		"go mod download | make test":                            {"go.mod": "", "Makefile": "all:\nlint test: all\n\tgo test"},
		" | make":                                                {"Makefile": "test := 1\nall:"},
		"npm ci | npm run build, npm test":                       {"package.json": "\ufeff" + `{"scripts": {"build": "tsc", "test": "jest"}}`, "package-lock.json": ""},
		"npm install | ":                                         {"package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`},
		"pnpm install --frozen-lockfile | pnpm test":             {"package.json": tested, "pnpm-lock.yaml": ""},
		"yarn install --frozen-lockfile | yarn test":             {"package.json": `{"packageManager": "yarn@1.22", "scripts": {"test": "x"}}`, "yarn.lock": "", "package-lock.json": ""},
		"yarn install --immutable | yarn test":                   {"package.json": tested, "yarn.lock": "\n__metadata:\n"},
		"cargo fetch --locked | cargo test --workspace --locked": {"Cargo.toml": "", "Cargo.lock": ""},
		"uv sync --locked | uv run pytest":                       {"uv.lock": "", "pyproject.toml": "[dependency-groups]\ndev = ['pytest']"},
		"uv sync --all-extras | uv run pytest":                   {"pyproject.toml": "[tool.uv]\n[project.optional-dependencies]\ntest = [\n  'pytest',\n]"},
		"lock files of both npm and pnpm":                        {"package.json": tested, "pnpm-lock.yaml": "", "package-lock.json": ""},
	} {
		c, err := CommandsFor(func(name string) (string, bool) { text, ok := files[name]; return text, ok })
		if got := strings.Join(c.Setup, ", ") + " | " + strings.Join(c.Check, ", "); err == nil && got != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}

func TestTextReadsBackAsItWasGiven(t *testing.T) {
	for _, text := range []string{"claude", "1.0", "true", "null", "~", "sh -c 'a: b' # c", "a\nb", "@x", "[x]", `"q" \n`, "! x", " x", "a #1", "\x1b[m"} {
		file, err := yamlfile.Parse("team.yaml", []byte(Team{Branch: text, Run: text, Commands: Commands{Check: []string{text}}}.String()))
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		for _, path := range [][]string{{"land", "branch"}, {"land", "check"}, {"agents", "0", "run"}} {
			var got string
			if err := file.DecodeAt(&got, path...); err != nil || got != text {
				t.Errorf("%v: got %q, %v; want %q", path, got, err, text)
			}
		}
	}
}
