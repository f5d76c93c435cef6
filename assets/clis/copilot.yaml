title: Copilot CLI
package: "@github/copilot"
tested: 1.0.102

flags:
  words: subcommand
  switches: [--allow-all, --allow-all-paths, --allow-all-tools, --allow-all-urls, --autopilot, --banner, --continue,
    --experimental, --no-ask-user, --no-auto-update, --no-color, --plan, --screen-reader, -s, --silent, --yolo]
  values: [--add-dir, --agent, -C, --mode, --model, -n, --name, --plugin-dir, --reasoning-effort]
  lists: [--allow-tool, --allow-url, --available-tools, --deny-tool, --deny-url, --excluded-tools, --secret-env-vars]
  once: [--attachment, --continue, -i, --interactive, -n, --name, -r, --resume, --session-id]
  worktree: [-w, --worktree]
  headless: [-p, --prompt]
  utility: [-h, --help, -v, --version, --acp, --connect]
resume: ["--resume={{id}}"]
profile: [COPILOT_HOME, COPILOT_MODEL]
child_markers: [COPILOT_CLI, COPILOT_AGENT_SESSION_ID, COPILOT_LOADER_PID, COPILOT_RUN_APP]

# The prompt is a shaded box where it knows the terminal's colours, and else lies between two rules.
cursor_shows: true
empty_prompt: '(?m)^(╻▄|──).*\n[┃❯] {cursor}\n(╹▀|──)'
prompt: '(?m)^(╻▄|──).*\n[┃❯!](.*\n([^╹─\n].*\n|\n)*[^╹─\n]?)?.*{cursor}'
dialogs: ['❯ \d+\. ', '\b(esc|enter)\s+to\s+(cancel|confirm|select)']
permission:
  asks: '(?m)(?:^╭.*\n|\A)((?:│.*\n)*)│ [❯ ] 1\. yes *│(?:\n│ (?:[^❯]|❯ \d\. yes).*)*\n╰.*\z'
  allow: "1"
  refuse: "\e"
last_words: '(?m)(?:^ ● |\A)(.*\n(?:   .*\n|\n)*) [~/].*\n(?:╻▄|──)' # its hooks do not have them
busy: ['\n(╹▀|──).*\n ?[○◎◉●∙] .*(\n.*){0,3}$']
limits:
  notices: ['✗ [^✗❯●]*you.ve (hit|reached|run out of) [^✗❯●]*(limit|credits)[^✗❯●]*(╻▄|── ❯)'] # with only the prompt below it
mentions_after: '\s'

hooks:
  entry: '{"type": "command", "bash": "{{command}} --event {{event}}"}' # not every input names its event
  events:
    SessionStart: {is: session-start, text: context}
    PreCompact: {is: session-start} # the summary drops the briefing
    UserPromptSubmit: {is: user-prompt-submit, text: context}
    PreToolUse: {is: pre-tool-use, approve: allow-tool, deny: decide-tool, ask: decide-tool}
    PostToolUse: {is: post-tool-use, text: context}
    PostToolUseFailure: {is: post-tool-use}
    Notification: {is: notification}
    Stop: {is: stop, text: block, deny: block}
    ErrorOccurred: {is: interrupt}
    SubagentStart: {is: subagent-start}
    SubagentStop: {is: subagent-stop, deny: block}
    SessionEnd: {is: session-end}
  answers:
    context: '{"additionalContext": "{{text}}"}'
    allow-tool: '{"permissionDecision": "allow"}'
    decide-tool: '{"permissionDecision": "{{decision}}", "permissionDecisionReason": "{{reason}}"}'
  fields:
    conversation: parent_agent_id | session_id | sessionId
    note: message | source | reason | trigger | error.message
    tool_response: tool_result | error
    output: error | tool_result.text_result_for_llm
    limit_text: error.message
  wrapping: '<shellId: \S+ completed with exit code 0>\s*\z'
  signs:
    ignored: [{event: ^(UserPromptSubmit|Stop)$, agent_id: .}] # a subagent's own turn
    failed: [{event: Failure$}, {tool_result.text_result_for_llm: 'exit code [1-9]\d*>\s*$'}]
    limit: [{event: ^ErrorOccurred$, error.message: quota|(usage|rate).limit|ai credits}]
launch:
  args: [--plugin-dir, "{{dir}}"]
  files:
    plugin.json: '{"name": "ragtime", "hooks": "hooks.json"}'
    hooks.json: &hooks |
      {"version": 1, "hooks": {{hooks}}}
grant: [--add-dir, "{{path}}"]
no_mount:
  always: true # it would ask before each mv
  mcp: true
  args: [--additional-mcp-config, "@{{dir}}/ragtime-mcp.json", --allow-tool=ragtime]
  files:
    ragtime-mcp.json: '{"mcpServers": {"ragtime": {"type": "local", "command": "{{rt}}", "args": ["mcp"], "tools": ["*"]}}}'
setup:
  folder: [$COPILOT_HOME, $HOME/.copilot]
  files:
    hooks/ragtime.json: *hooks
