title: Qwen Code
package: "@qwen-code/qwen-code"
tested: 0.24.4
dialect: qwen # adds the hooks and the MCP server to a copy of the machine's default settings

flags:
  words: question
  switches: [--bare, --chat-recording, -c, --continue, -d, --debug, --experimental-lsp, --fork-session, --insecure,
    --openai-logging, --safe-mode, -s, --sandbox, --screen-reader, --telemetry, -y, --yolo]
  values: [--append-system-prompt, --approval-mode, --auth-type, --mcp-config, -m, --model, --output-style, --system-prompt]
  lists: [--add-dir, --allowed-mcp-server-names, --allowed-tools, --core-tools, --disabled-slash-commands, --exclude-tools,
    -e, --extensions, --fallback-model, --include-directories]
  once: [-c, --continue, --fork-session, -i, --prompt-interactive, -r, --resume, --session-id]
  worktree: [--worktree]
  headless: [-p, --prompt, --input-format]
  hookless: [--bare, --safe-mode]
  utility: [-h, --help, -v, --version, --acp, -l, --list-extensions, auth, board, channel, extensions, hooks, mcp, review,
    sandbox, serve, sessions, update]
resume: [--resume, "{{id}}"]
profile: [QWEN_HOME, QWEN_RUNTIME_DIR]
child_markers: [QWEN_CODE, QWEN_CODE_SESSION_ID, QWEN_CODE_NO_RELAUNCH, QWEN_CODE_LAUNCHER_PID]

# After a turn, the placeholder may be a prompt that it suggests.
cursor_shows: true
empty_prompt: '(?m)^──.*\n[>*] ({hint}[^/@]|{cursor}  type your)'
prompt: '(?m)^──.*\n[>*!] (.*\n([^─\n].*\n|\n)*[^─\n]?)?.*{cursor}'
dialogs: ['[›●] \d+\. ', '\b(esc|enter) to (close|confirm|select)', 'waiting for user']
permission:
  asks: '(?m)((?:^  \? .*\n|\A)(?:   .*\n|\n)*) +› 1\. yes, allow once[^›]*\z'
  allow: "1"
  refuse: "\e"
busy: ['esc to cancel\).*\n──']
titles: {busy: '^[◐◑◒◓]', blocked: ^✳}
limits:
  notices: ['✕[^✕>◆]{0,2}(\[api error[^✕>◆]*)?(quota|usage limit|rate limit)[^✕>◆]*── [>*] '] # with only the prompt below it
mentions_after: '[^\\]'

hooks:
  events:
    SessionStart: {is: session-start, text: context}
    UserPromptSubmit: {is: user-prompt-submit, text: context, deny: block}
    PreToolUse: {is: pre-tool-use, deny: decide-tool, ask: decide-tool} # after its own dialog, so too late to approve
    PermissionRequest: {is: permission-request, approve: allow-request, deny: deny-request}
    PostToolUse: {is: post-tool-use, text: context}
    PostToolUseFailure: {is: post-tool-use, text: context}
    Notification: {is: notification}
    Stop: {is: stop, text: block, deny: block}
    # StopFailure is left out: a process of its own runs that hook, and would pass for another agent.
    SubagentStop: {is: subagent-stop, deny: block}
    SessionEnd: {is: session-end}
  fields:
    context_ratio: context_usage
    output: error | tool_response.llmContent
  wrapping: '(?s)\A(Command: .*?\n)?Directory: [^\n]*\nOutput: (\(empty\))?|\n((Error|Signal): \(none\)|Exit Code: 0|Process Group PGID: \S+)'
  signs:
    ignored: [{event: ^UserPromptSubmit$, prompt: ^$}] # it comes after each tool too
    interrupted: [{is_interrupt: "true"}]
    awaits_subagent: [{background_tasks: '"status": ?"running", ?"agent_type"'}]
grant: ["--include-directories={{path}}"]
no_mount:
  always: true # it would ask before each mv
  mcp: true # its leave to run a command would cover any redirection too
setup:
  folder: [$QWEN_HOME, $HOME/.qwen]
  settings: settings.json

max_continues: 7
