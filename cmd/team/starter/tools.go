package starter

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Files reads a file at the top of a project, as it is committed: a new worktree has no others.
type Files func(name string) (text string, exists bool)

func (f Files) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { _, exists := f(name); return exists })
}

func (f Files) match(name, pattern string) bool {
	text, _ := f(name)
	return regexp.MustCompile(pattern).MatchString(text)
}

// Commands install what a project needs, and test it.
type Commands struct{ Setup, Check []string }

// CommandsFor returns those of each tool that the project uses. A make target that tests it is the whole check.
func CommandsFor(files Files) (all Commands, err error) {
	node, err := forNode(files)
	for _, c := range []Commands{forGo(files), node, forCargo(files), forUV(files)} {
		all.Setup, all.Check = append(all.Setup, c.Setup...), append(all.Check, c.Check...)
	}
	for _, target := range []string{"test", "check"} {
		for _, name := range []string{"GNUmakefile", "makefile", "Makefile"} {
			if files.match(name, `(?m)^([\w./-]+ +)*`+target+`( +[\w./-]+)* *::?([^=:]|$)`) {
				all.Check = []string{"make " + target}
				return all, err
			}
		}
	}
	if all.Check == nil && files.has("GNUmakefile", "makefile", "Makefile") {
		all.Check = []string{"make"}
	}
	return all, err
}

func forGo(files Files) Commands {
	switch {
	case files.has("go.work"): // there ./... stops at the first module
		return Commands{[]string{"go mod download"}, []string{"go test $(go list -m -f '{{.Path}}/...')"}}
	case files.has("go.mod") && files.has("vendor/modules.txt"):
		return Commands{Check: []string{"go test ./..."}}
	case files.has("go.mod"):
		return Commands{[]string{"go mod download"}, []string{"go test ./..."}}
	}
	return Commands{}
}

func forCargo(files Files) Commands {
	if !files.has("Cargo.toml") {
		return Commands{}
	}
	locked := lockedBy(files, "Cargo.lock")
	return Commands{[]string{"cargo fetch" + locked}, []string{"cargo test --workspace" + locked}}
}

func forUV(files Files) Commands {
	if !files.has("uv.lock") && !files.match("pyproject.toml", `(?m)^\[tool\.uv[\].]|"uv_build`) {
		return Commands{}
	}
	c := Commands{Setup: []string{"uv sync" + lockedBy(files, "uv.lock")}}
	switch {
	case files.match("pyproject.toml", `(?s)\[project\.optional-dependencies\]([^\n]|\n[^\[])*["']pytest`):
		c.Setup[0] += " --all-extras"
		c.Check = []string{"uv run pytest"}
	case files.match("pyproject.toml", `pytest`):
		c.Check = []string{"uv run pytest"}
	case files.has("tests/__init__.py", "test/__init__.py"):
		c.Check = []string{"uv run python -m unittest"}
	case files.has("tests"):
		c.Check = []string{"uv run python -m unittest discover tests"}
	}
	return c
}

func lockedBy(files Files, lock string) string {
	if files.has(lock) {
		return " --locked"
	}
	return ""
}

var nodeLocks = []struct{ file, manager, install string }{
	{"package-lock.json", "npm", "npm ci"},
	{"npm-shrinkwrap.json", "npm", "npm ci"},
	{"pnpm-lock.yaml", "pnpm", "pnpm install --frozen-lockfile"},
	{"yarn.lock", "yarn", "yarn install --frozen-lockfile"},
	{"bun.lock", "bun", "bun install --frozen-lockfile"},
}

func forNode(files Files) (c Commands, err error) {
	text, exists := files("package.json")
	if !exists {
		return c, nil
	}
	var manifest struct {
		PackageManager string
		Scripts        map[string]string
	}
	if err := json.Unmarshal([]byte(strings.TrimPrefix(text, "\ufeff")), &manifest); err != nil {
		return c, fmt.Errorf("cannot read package.json: %w", err)
	}
	declared, _, _ := strings.Cut(manifest.PackageManager, "@")
	var manager, install string
	for _, lock := range nodeLocks {
		if !files.has(lock.file) || declared != "" && declared != lock.manager {
			continue
		}
		if manager != "" && manager != lock.manager {
			return c, fmt.Errorf("there are lock files of both %s and %s: delete one, or name the packageManager in package.json", manager, lock.manager)
		}
		manager, install = lock.manager, lock.install
	}
	if manager == "yarn" && files.match("yarn.lock", `(?m)^__metadata:`) { // yarn 2 and later
		install = "yarn install --immutable"
	}
	manager = cmp.Or(manager, map[string]string{"pnpm": "pnpm", "yarn": "yarn", "bun": "bun"}[declared], "npm")
	c.Setup = []string{cmp.Or(install, manager+" install")}
	if manifest.Scripts["build"] != "" {
		c.Check = append(c.Check, manager+" run build")
	}
	switch test := manifest.Scripts["test"]; {
	case test == "" || strings.Contains(test, "no test specified"):
	case manager == "bun": // its own `test` is not the script
		c.Check = append(c.Check, "bun run test")
	case strings.Contains(test, "react-scripts"): // which would watch for changes for ever
		c.Check = append(c.Check, "CI=true "+manager+" test")
	default:
		c.Check = append(c.Check, manager+" test")
	}
	return c, nil
}
