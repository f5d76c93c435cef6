//go:build agents && linux

package realagents

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"ragtime/cmd/dev/e2e/mockmodel"
)

// habits is how a user drives one CLI.
type habits struct {
	// command starts it so that it asks before it changes anything.
	command string
	// once and first come before a prompt: one that is answered once, and the first of a conversation.
	once, first string
	clear, quit string
	// compact sums the conversation up, and compacted is what shows when that is done.
	compact, compacted string
	// stop is the keys that stop a turn.
	stop string
	// delegate starts a subagent on subagentJob, and conclude is that one's last step.
	delegate, conclude mockmodel.Step
	// limitFor is the shortest wait that it takes for a usage limit, and not for a reason to retry.
	limitFor time.Duration
	// wakes is true if a hook of its own waits for mail. That starts a moment after a turn, and until then mail is held.
	wakes bool
	// takesNoApproval is true if it asks even when a rule has approved.
	takesNoApproval bool
}

const subagentJob = "the job of the subagent"

// The second Esc must follow within half a second, so both go in one write, as the kitty protocol spells them.
const escape, twoEscapes = "\x1b", "\x1b[27u\x1b[27u"

type input = map[string]any

var habitsOf = map[string]habits{
	"claude": {
		command: "claude --permission-mode manual", once: "-p", clear: "/clear", quit: "/exit", stop: escape,
		limitFor: 15 * time.Second, compact: "/compact", compacted: "Compacted", wakes: true,
		delegate: mockmodel.Step{Tool: "Agent", Input: input{"description": "help", "prompt": subagentJob}},
	},
	"codex": {
		command: "codex", once: "exec --skip-git-repo-check", first: "--dangerously-bypass-hook-trust", clear: "/clear", quit: "/quit", stop: escape,
		limitFor: 15 * time.Second, compact: "/compact", compacted: "Context compacted",
		delegate: mockmodel.Step{Namespace: "collaboration", Tool: "spawn_agent", Input: input{"task_name": "help", "message": subagentJob, "fork_turns": "none"}},
	},
	"gemini": {
		command: "gemini -m gemini-2.5-pro", once: "-p", first: "-i", clear: "/clear", quit: "/quit", stop: escape,
		limitFor: 45 * time.Second, compact: "/compress", // on a busy machine it may draw no history at all
		takesNoApproval: true,
		delegate:        mockmodel.Step{Tool: "invoke_agent", Input: input{"agent_name": "generalist", "prompt": subagentJob}},
		conclude:        mockmodel.Step{Tool: "complete_task", Input: input{"result": input{"response": "done"}}},
	},
	"opencode": {
		command: "opencode", once: "run", first: "--prompt", clear: "/new", quit: "/exit", stop: twoEscapes,
		limitFor: 75 * time.Second, compact: "/compact", compacted: `Compaction · m · \d`,
		delegate: mockmodel.Step{Tool: "task", Input: input{"description": "help", "prompt": subagentJob, "subagent_type": "general"}},
	},
	"copilot": {
		command: "copilot", once: "-p", first: "-i", clear: "/clear", quit: "/exit", stop: twoEscapes,
		limitFor: 15 * time.Second, compact: "/compact", compacted: "Compaction completed",
		delegate: mockmodel.Step{Tool: "task", Input: input{"description": "help", "prompt": subagentJob, "agent_type": "general-purpose", "name": "help"}},
	},
	"qwen": {
		command: "qwen --auth-type openai --approval-mode default", once: "-p", first: "-i", clear: "/clear", quit: "/quit", stop: escape,
		limitFor: 15 * time.Second, compact: "/compress", compacted: "history compressed",
		delegate: mockmodel.Step{Tool: "agent", Input: input{"description": "help", "prompt": subagentJob, "subagent_type": "general-purpose"}},
	},
	"pi": {
		command: "pi --model mock/m", once: "-p", clear: "/new", quit: "/quit", stop: escape,
		limitFor: 15 * time.Second, compact: "/compact", compacted: "Compacted", wakes: true,
	},
}

func command(cli string) []string { return strings.Fields(habitsOf[cli].command) }

// logIn points every CLI at the mock, and answers what each asks on its first start.
func (l *lab) logIn() {
	url := l.model.URL
	l.Env = append(l.Env,
		"ANTHROPIC_BASE_URL="+url, "CLAUDE_CODE_OAUTH_TOKEN="+dummyKey, // only a plan has usage limits
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1",
		"CODEX_HOME="+l.codexHome, "MOCK_KEY="+dummyKey,
		"GOOGLE_GEMINI_BASE_URL="+url, "GEMINI_API_KEY="+dummyKey,
		"OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1",
		"COPILOT_OFFLINE=true", "COPILOT_PROVIDER_BASE_URL="+url+"/v1", "COPILOT_PROVIDER_API_KEY="+dummyKey, "COPILOT_MODEL=gpt-4.1",
		"OPENAI_BASE_URL="+url+"/v1", "OPENAI_MODEL=m",
		"PI_OFFLINE=1",
	)
	l.Write(".claude.json", fmt.Sprintf(`{"hasCompletedOnboarding": true, "theme": "dark", "projects": {%q: {"hasTrustDialogAccepted": true}}}`, l.project))
	// The home is under /tmp, which the sandbox would otherwise open whole.
	l.Write(filepath.Join(l.codexHome, "config.toml"), fmt.Sprintf(`model = "gpt-6-sol"
model_provider = "mock"
check_for_update_on_startup = false
model_providers.mock = {name = "mock", base_url = "%s/v1", env_key = "MOCK_KEY", wire_api = "responses"}
[projects.%q]
trust_level = "trusted"
[sandbox_workspace_write]
exclude_slash_tmp = true
`, url, l.project))
	l.Write(".gemini/settings.json", `{"security": {"auth": {"selectedType": "gemini-api-key"}}, "general": {"enableAutoUpdate": false}}`)
	l.Write(".gemini/trustedFolders.json", fmt.Sprintf(`{%q: "TRUST_FOLDER"}`, l.project))
	const prices = `"cost": {"input": 1, "output": 1, "cacheRead": 0, "cacheWrite": 0}`
	l.Write(".config/opencode/opencode.json", fmt.Sprintf(`{"model": "mock/m", "permission": {"bash": {"touch *": "ask"}},
		"provider": {"mock": {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "%s/v1", "apiKey": %q},
		"models": {"m": {"limit": {"context": 200000, "output": 4000}, "cost": {"input": 1, "output": 1}}}}}}`, url, dummyKey))
	// Without these, OpenCode spends over a minute trying to install its types for plugins.
	l.Write(".config/opencode/node_modules/.keep", "")
	l.Write(".config/opencode/package-lock.json", `{"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}`)
	l.Write(".copilot/config.json", fmt.Sprintf(`{"trustedFolders": [%q], "appTipShown": true}`, l.project))
	l.Write(".qwen/settings.json", fmt.Sprintf(`{"env": {"OPENAI_API_KEY": %q}, "general": {"enableAutoUpdate": false},
		"memory": {"enableManagedAutoMemory": false}, "permissions": {"allow": ["Agent"]}}`, dummyKey))
	l.Write(".pi/agent/settings.json", `{"compaction": {"keepRecentTokens": 100}}`)
	l.Write(".pi/agent/models.json", fmt.Sprintf(`{"providers": {"mock": {"baseUrl": "%s/v1", "api": "openai-completions", "apiKey": %q,
		"models": [{"id": "m", %s}]}}}`, url, dummyKey, prices))
}
