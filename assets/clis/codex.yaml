title: Codex
package: "@openai/codex"
tested: 0.177.4
dialect: codex # merges its -c overrides, and keeps it away from its shared daemon

flags:
  switches: [--all, --approve-for-me, --dangerously-bypass-approvals-and-sandbox, --dangerously-bypass-hook-trust, --json,
    --last, --no-alt-screen, --no-daemon, --oss, --search, --skip-git-repo-check, --strict-config, --worktree, --yolo]
  values: [--add-dir, -a, --ask-for-approval, -c, --config, -C, --cd, --disable, --enable, --local-provider, -m, --model,
    -p, --profile, -s, --sandbox]
  lists: [-i, --image]
  once: [--all, --last, -i, --image]
  worktree: [--worktree]
  headless: [exec, e, review]
  utility: [-h, --help, -V, --version, --cloud, --remote, a, agents, app-server, apply, archive, cloud, completion, debug,
    delete, doctor, exec-server, features, help, login, logout, mcp, migrate-nfs-db, migrate-rollouts, plugin, queue,
    remote-control, sandbox, unarchive, update]
resume: [resume, "{{id}}"]
profile: [CODEX_HOME]
child_markers: [CODEX_THREAD_ID, CODEX_SESSION_ID, CODEX_SANDBOX, CODEX_SANDBOX_NETWORK_DISABLED, CODEX_CI]

cursor_shows: true
empty_prompt: '(?m)^› {hint}[^/@$]'
prompt: '(?ms)^[›!].*{cursor}'
dialogs: ['(?m)^› \d+\. ', 'enter (to )?(confirm|continue|select)', 'esc (to )?(go )?back']
permission:
  asks: '(?m)((?:^  (?:would you|do you want|allow ).*\n|\A)(?:  .*\n|\n)*)› 1\. (?:yes,\s+(?:proceed|just\s+this\s+once)|allow  )[^›]*\z'
  allow: "1"
  refuse: "\e"
titles: {blocked: '^\[.*\] action required'}
limits:
  notices: ['■ [^■›•]*(usage limit|quota exceeded|out of credits)[^■›•]*›[^■›•]*$'] # with only the prompt below it

hooks:
  events:
    SessionStart: {is: session-start, text: context}
    UserPromptSubmit: {is: user-prompt-submit, text: context, deny: block}
    PreToolUse: {is: pre-tool-use, text: context, deny: decide-tool}
    PermissionRequest: {is: permission-request, approve: allow-request, deny: deny-request}
    PostToolUse: {is: post-tool-use, text: context, deny: block}
    Stop: {is: stop, text: block, deny: block}
    Interrupt: {is: interrupt}
    SubagentStart: {is: subagent-start}
    SubagentStop: {is: subagent-stop, deny: block}
    SessionEnd: {is: session-end}
  signs:
    failed: [] # its hooks have a command's output, and not its status
no_mount:
  mcp: true
  args:
    - -cmcp_servers.ragtime.command={{rt}}
    - -cmcp_servers.ragtime.args=["mcp"]
    - -cmcp_servers.ragtime.env_vars=["RAGTIME_SOCKET","RAGTIME_SHELL_ID"] # it passes on no others
    - -cmcp_servers.ragtime.default_tools_approval_mode="approve"
setup:
  folder: [$CODEX_HOME, $HOME/.codex]
  settings: hooks.json

enter_delay: 250ms
