title: Claude Code
package: "@anthropic-ai/claude-code"
tested: 2.1.358
dialect: claude # merges its --settings: hooks, the wake for mail, the status line and the grants

flags:
  switches: [--allow-account-switch, --allow-dangerously-skip-permissions, --ax-screen-reader, --bare, --brief, --chrome,
    -c, --continue, --dangerously-skip-permissions, --disable-slash-commands, --exclude-dynamic-system-prompt-sections,
    --fork-session, --ide, --no-chrome, --no-session-persistence, -p, --print, --restricted, --safe-mode,
    --strict-mcp-config, --tmux, --verbose]
  values: [--agent, --agents, --append-system-prompt, --autocompact, --debug-file, --effort, --fallback-model, --model, -n,
    --name, --permission-mode, --plugin-dir, --plugin-url, --setting-sources, --settings, --system-prompt, --teammate-mode]
  lists: [--add-dir, --allowedTools, --allowed-tools, --betas, --disallowedTools, --disallowed-tools, --file, --mcp-config, --tools]
  once: [-c, --continue, -r, --resume, --fork-session, --from-pr, --session-id, --teleport, -w, --worktree, --tmux]
  headless: [-p, --print, --input-format, --output-format]
  hookless: [--bare, --safe-mode]
  utility: [-h, --help, -v, --version, --bg, --background, --cloud, --desktop, --environment, accept-program, agents, attach,
    auth, auto-mode, doctor, gateway, import, install, kill, logs, mcp, plugin, plugins, purge, respawn, rm, setup-token,
    stop, ultrareview, update, upgrade]
resume: [--resume, "{{id}}"]
profile: [CLAUDE_CONFIG_DIR, ANTHROPIC_MODEL, CLAUDE_CODE_USE_BEDROCK, CLAUDE_CODE_USE_VERTEX]
child_markers: [CLAUDECODE, CLAUDE_CODE_CHILD_SESSION, CLAUDE_CODE_SESSION_ID, CLAUDE_CODE_ENTRYPOINT,
  CLAUDE_CODE_MESSAGING_SOCKET, CLAUDE_CODE_MESSAGING_TOKEN, CLAUDE_PID, CLAUDE_PROJECT_DIR, AI_AGENT]

# The prompt is the box between two rules that has the cursor in it.
empty_prompt: '(?m)^──.*\n❯\x{a0}({cursor}|{hint}[^/@].*)\n──'
prompt: '(?m)^──.*\n(❯\x{a0}|!)(.*\n([^─\n].*\n|\n)*[^─\n]?)?.*{cursor}'
dialogs: ['\b(esc|enter) to (cancel|confirm|continue|reject|select|exit|go back)', 'do you want to ', '❯ \d+\. ']
permission:
  asks: '(?m)(?:^──.*\n|\A)((?:[^─\n].*\n|\n)*) *❯ 1\. Yes$[^❯]*\z'
  allow: "1"
  refuse: "\e"
titles: {resting: ^✳, busy: '^[◐◑◒◓]'}
limits:
  notices:
    - '── [^❯●─]*limit reached[^❯●─]*$' # under the prompt, for as long as it lasts
    - 'what do you want to do\? [^●⎿]*\d\. stop and wait for limit[^●⎿]*$' # a menu, if it will not go on by itself
  close: "\e"
  continues: continuing (automatically|shortly)
mentions_after: '[^!-~]' # some spaces and punctuation outside ASCII too

hooks:
  events:
    SessionStart: {is: session-start, text: context}
    UserPromptSubmit: {is: user-prompt-submit, text: context, deny: block}
    PreToolUse: {is: pre-tool-use, text: context, may_lose_text: true, approve: allow-tool, deny: decide-tool, ask: decide-tool}
    PermissionRequest: {is: permission-request, approve: allow-request, deny: deny-request}
    PostToolUse: {is: post-tool-use, text: context, deny: block}
    PostToolUseFailure: {is: post-tool-use, text: context, deny: block}
    Notification: {is: notification}
    Stop: {is: stop, text: context, deny: block}
    StopFailure: {is: interrupt}
    SubagentStop: {is: subagent-stop, deny: block}
    SessionEnd: {is: session-end}
  signs:
    background: [{background_tasks: '\{'}]
    leads_team: [{background_tasks: '"type": ?"teammate"'}]
    awaits_subagent: [{background_tasks: '"type": ?"subagent"'}]
    limit_over: [{notification_type: ^quota_auto_resume_fired$}]
no_mount:
  mcp: true
  args: [--mcp-config, "{{dir}}/ragtime-mcp.json", --allowedTools, mcp__ragtime]
  files:
    ragtime-mcp.json: '{"mcpServers": {"ragtime": {"command": "{{rt}}", "args": ["mcp"], "alwaysLoad": true}}}'
setup:
  folder: [$CLAUDE_CONFIG_DIR, $HOME/.claude]
  settings: settings.json

reports_cost: true
max_continues: 7
asks_to_move: true
