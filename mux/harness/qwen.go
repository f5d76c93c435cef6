package harness

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"runtime"
)

// qwenLaunch gives the hooks, and rt mcp, as the machine's defaults. There is only one such
// file, so it starts as a copy of the administrator's.
func qwenLaunch(h *Harness, l Launch, start *Start) error {
	const variable = "QWEN_CODE_SYSTEM_DEFAULTS_PATH"
	needsHooks, needsMCP := !h.IsSetUp(l.User), l.NoMount && h.NoMount.MCP
	if !needsHooks && !needsMCP {
		return nil
	}
	system := "/etc/qwen-code/settings.json"
	if runtime.GOOS == "darwin" {
		system = "/Library/Application Support/QwenCode/settings.json"
	}
	system = cmp.Or(l.Getenv("QWEN_CODE_SYSTEM_SETTINGS_PATH"), system)
	s, err := readSettings(cmp.Or(l.Getenv(variable), filepath.Join(filepath.Dir(system), "system-defaults.json")))
	if err == nil && needsHooks {
		err = h.addHooks(l.User, s)
	}
	if err == nil && needsMCP { // --mcp-config can be given only once, and the user may need it
		server := `{"command": "` + escape(l.RT) + `", "args": ["mcp"], "trust": true, "alwaysLoadTools": true}`
		_, err = s.ensure(json.RawMessage(server), "mcpServers", "ragtime")
	}
	if err != nil {
		return err
	}
	s.path = filepath.Join(h.launchDir(l), "system-defaults.json")
	start.Env[variable] = s.path
	return s.save()
}
