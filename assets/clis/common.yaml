# What every description starts from. The hooks' format is Claude Code's, which many CLIs share.
text_limit: 9500
max_continues: 50
flags:
  utility: [-h, --help, --version]
  words: prompt
hooks:
  entry: '{"hooks": [{"type": "command", "command": "{{command}}"}]}'
  fields:
    event: hook_event_name
    conversation: session_id
    cwd: cwd
    model: model | model.id
    prompt: prompt
    note: message | source | reason
    subagent: agent_id
    tool: tool_name
    tool_input: tool_input
    tool_response: tool_response | error
    output: error | tool_response.stdout | tool_response
    answer: last_assistant_message | prompt_response
    cost_usd: cost.total_cost_usd
    context_percent: context_window.used_percentage
    limit_text: last_assistant_message | message
    limit_ends: resets_at
  signs:
    dialog: [{event: ^PermissionRequest$}, {notification_type: permission}]
    at_prompt: [{notification_type: ^idle_prompt$}]
    insisted: [{permission_mode: ^plan$}, {permission_suggestions: '^(\[\s*\])?$'}]
    failed: [{event: Failure$}]
    limit: [{event: ^StopFailure$, error: ^(rate_limit|billing_error)$}]
  answers:
    context: '{"hookSpecificOutput": {"hookEventName": "{{event}}", "additionalContext": "{{text}}"}}'
    block: '{"decision": "block", "reason": "{{reason}}\n\n{{text}}"}'
    allow-tool: >
      {"hookSpecificOutput": {"hookEventName": "{{event}}", "additionalContext": "{{text}}",
      "permissionDecision": "allow", "permissionDecisionReason": "{{reason}}"}}
    decide-tool: >
      {"hookSpecificOutput": {"hookEventName": "{{event}}", "additionalContext": "{{text}}",
      "permissionDecision": "{{decision}}", "permissionDecisionReason": "{{reason}}"}}
    allow-request: '{"hookSpecificOutput": {"hookEventName": "{{event}}", "decision": {"behavior": "allow"}}}'
    deny-request: '{"hookSpecificOutput": {"hookEventName": "{{event}}", "decision": {"behavior": "deny", "message": "{{reason}}"}}}'
    plain: '{"decision": "{{decision}}", "reason": "{{reason}}", "text": "{{text}}"}'
  script: |
    import { execFile } from "node:child_process"

    // runHook starts rt hook with an event as its input. done gets the error, the output and the error output.
    function runHook(flags, event, done) {
      const child = execFile("{{rt}}", ["hook", "--agent", "{{name}}", ...flags], done)
      child.stdin.on("error", () => {})
      child.stdin.end(JSON.stringify(event))
      return child
    }

    // hook gives Ragtime's plain answer, {decision, reason, text}. It never fails: no answer is no opinion.
    function hook(name, fields) {
      return new Promise((resolve) => runHook([], { hook_event_name: name, ...fields }, (_, answer) => resolve(answer)))
        .then(JSON.parse)
        .catch(() => ({}))
    }
