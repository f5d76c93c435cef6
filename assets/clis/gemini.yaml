title: Gemini CLI
package: "@google/gemini-cli"
tested: 0.72.0
dialect: gemini # puts the tree among its trusted folders, and keeps the user's policies

flags:
  switches: [--accept-raw-output-risk, -d, --debug, --raw-output, -s, --sandbox, --screen-reader, --skip-trust, -y, --yolo]
  values: [--approval-mode, -m, --model, -o, --output-format]
  lists: [--admin-policy, --allowed-mcp-server-names, --allowed-tools, -e, --extensions, --include-directories, --policy]
  once: [-r, --resume, -i, --prompt-interactive, --session-file, --session-id]
  worktree: [-w, --worktree]
  headless: [-p, --prompt]
  utility: [-h, --help, -v, --version, --acp, --experimental-acp, -l, --list-extensions, --list-models, --list-sessions,
    --delete-session, extension, extensions, gemma, hook, hooks, mcp, models, skill, skills]
resume: [--resume, "{{id}}"]
profile: [GEMINI_CLI_HOME, GEMINI_MODEL, GOOGLE_CLOUD_PROJECT]
child_markers: [GEMINI_CLI, GEMINI_CLI_NO_RELAUNCH]

# Each placeholder starts with two spaces. In vim's normal mode, keys are commands.
empty_prompt: '(?m)^[│ ]+[>*] ({hint}|{cursor})  (type |press .esc)'
# With no prompt the cursor rests at the left edge. A draft taller than the pane shows only the foot of its box.
prompt: '(?m)^[│ ]+[>*!] (.*{cursor}|(?s:.*)\n.+{cursor})|.{cursor}.*\n▀▀'
dialogs: ['● +\d+\. ', 'allow execution of']
permission:
  asks: '(?m)(?:^╭.*\n|\A)((?:│.*\n)*)│ ● 1\. allow once *│[^●]*\z'
  allow: "1"
  refuse: "\e"
titles: {resting: ^◇, busy: '^[✦⏲]', blocked: ^✋}
limits:
  notices: ['│ usage limit reached[^╰]*\d\. stop[^╰]*╰[^>]*$']
  keys: '(\d)\. stop'
mentions_after: '[^\\]'

hooks:
  entry: '{"hooks": [{"name": "ragtime", "type": "command", "command": "{{command}}"}]}' # it shows the name while a hook runs
  events:
    SessionStart: {is: session-start} # a resume drops text given here, so it goes with the first prompt
    PreCompress: {is: session-start} # /compress drops the briefing
    BeforeModel: {is: session-start, when_new: '(?-i)<state_snapshot>.{0,1000}'} # and so does a summary that it makes by itself
    BeforeAgent: {is: user-prompt-submit, text: context, deny: deny}
    BeforeTool: {is: pre-tool-use, deny: deny, ask: deny}
    AfterTool: {is: post-tool-use, text: context, deny: deny}
    Notification: {is: notification}
    AfterAgent: {is: stop, text: continue, deny: deny}
    SessionEnd: {is: session-end}
  answers:
    deny: '{"decision": "{{decision}}", "reason": "{{reason}}\n\n{{text}}"}'
    continue: '{"decision": "deny", "reason": "{{text}}"}'
  fields:
    note: message | source | reason | trigger
    output: tool_response.error.message | tool_response.llmContent
  wrapping: '\A(<untrusted_context>\n)?(Output: (\(empty\))?)?|\nProcess Group PGID: \d+|\n</untrusted_context>\s*\z'
  signs:
    ignored: [{event: ^PreCompress$, trigger: auto}] # before every request, whether or not it compresses
    interrupted: [{prompt_response: '^\[no response text\]$'}]
    delegates: [{tool_name: ^invoke_agent$}]
    failed: [{tool_response.error: .}, {tool_name: shell, tool_response.llmContent: '(?m)^exit code: [1-9]'}]
no_mount:
  always: true # it would ask before each mv
  # With --allowed-tools, it would refuse every other command. The lowest priority leaves the user's own policies the last word.
  args: ["--policy={{dir}}/ragtime.toml"]
  files:
    ragtime.toml: |
      [[rule]]
      toolName = "run_shell_command"
      commandPrefix = "rt tool"
      decision = "allow"
      priority = 0
      modes = ["default", "autoEdit"]
setup:
  needed: true
  folder: [$GEMINI_CLI_HOME/.gemini, $HOME/.gemini]
  files:
    extensions/rt/gemini-extension.json: |
      {"name": "rt", "version": "1.0.0", "description": "Ragtime's hooks"}
    extensions/rt/hooks/hooks.json: |
      {"hooks": {{hooks}}}

stops_on_esc: true
warm_up: 2s
