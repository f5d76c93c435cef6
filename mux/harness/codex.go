package harness

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// codexIsDaemon knows the server that a Codex with no -c and no --no-daemon hands its conversation to.
func codexIsDaemon(argv []string) bool { return slices.Contains(argv, "app-server") }

// codexLaunch grants the tree through writable_roots, which a read-only
// sandbox ignores. With --add-dir it would refuse to start.
func codexLaunch(h *Harness, l Launch, start *Start) error {
	const rootsKey = "sandbox_workspace_write.writable_roots"
	parsed := h.Flags.parse(start.Args)
	overrides := parsed.values("-c", "--config")
	own, _ := readSettings(h.settingsFile(l.User)) // a file that is broken is left for Codex to report
	for _, native := range h.natives() {
		if own == nil || !h.calls(own.part("/hooks/"+native), "hook") {
			var entry any
			_ = json.Unmarshal(h.entry(l.User, native), &entry) // Check has parsed it
			overrides = extendOverride(overrides, "hooks."+native, nil, entry)
		}
	}
	config := readCodexConfig(h.folder(l.User), parsed)
	for _, dir := range l.Writable {
		overrides = extendOverride(overrides, rootsKey, config.Sandbox.Roots, dir)
	}
	if l.NoMount && h.NoMount.MCP && config.isReadOnly(parsed) { // such a sandbox could not write to the files either
		overrides = append(overrides, `mcp_servers.ragtime.default_tools_approval_mode="writes"`)
	}
	// Overrides after a subcommand hide those before it, so all go last.
	var flags []string
	for _, override := range overrides {
		flags = append(flags, "-c", override)
	}
	if h.Flags.mode(start.Args) != headless {
		parsed, flags = parsed.without("--no-daemon"), append(flags, "--no-daemon")
	} else if parsed.values("--dangerously-bypass-hook-trust") == nil && !config.trustsHooks(h.IsSetUp(l.User)) {
		start.NoHooks = "Codex skips hooks that you have not trusted; start `codex` in a pane once, and trust them"
	}
	start.Args = parsed.without("-c", "--config").with(flags...)
	return nil
}

type codexConfig struct {
	SandboxMode string `toml:"sandbox_mode"`
	Sandbox     struct {
		// Roots is the user's own list, which an override would replace.
		Roots []any `toml:"writable_roots"`
	} `toml:"sandbox_workspace_write"`
	Hooks struct {
		// State has a key for each hook that the user has judged, which starts with where it was found.
		State map[string]struct{}
	}
}

func (c codexConfig) isReadOnly(parsed args) bool {
	mode := c.SandboxMode
	for _, override := range parsed.values("-c", "--config") {
		if name, value, _ := strings.Cut(override, "="); strings.TrimSpace(name) == "sandbox_mode" {
			mode = strings.Trim(value, ` "'`)
		}
	}
	for _, given := range parsed.values("-s", "--sandbox") {
		mode = given
	}
	return mode == "read-only"
}

func (c codexConfig) trustsHooks(setUp bool) bool {
	for key := range c.Hooks.State {
		if setUp && strings.Contains(key, "hooks.json") || !setUp && strings.Contains(key, "session-flags") {
			return true
		}
	}
	return false
}

func readCodexConfig(folder string, parsed args) (config codexConfig) {
	files := []string{"config.toml"}
	for _, profile := range parsed.values("-p", "--profile") {
		files = append(files, profile+".config.toml")
	}
	for _, file := range files {
		// A file that is broken is left for Codex to report.
		if data, err := os.ReadFile(filepath.Join(folder, file)); err == nil {
			_ = toml.Unmarshal(bytes.TrimPrefix(data, []byte(byteOrderMark)), &config)
		}
	}
	return config
}

// extendOverride appends an item to the list that the overrides give for a
// key or, if they give none, to base.
func extendOverride(overrides []string, key string, base []any, item any) []string {
	list := struct{ V []any }{slices.Clone(base)}
	overrides = slices.DeleteFunc(overrides, func(override string) bool {
		name, value, _ := strings.Cut(override, "=")
		return strings.TrimSpace(name) == key && toml.Unmarshal([]byte("V="+value), &list) == nil
	})
	list.V = append(list.V, item)
	var out strings.Builder
	_ = toml.NewEncoder(&out).SetTablesInline(true).Encode(list) // it came from TOML
	return append(overrides, key+"="+strings.TrimSpace(strings.TrimPrefix(out.String(), "V = ")))
}
