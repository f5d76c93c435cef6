title: pi
package: "@earendil-works/pi-coding-agent"
tested: 1.11.0

flags:
  switches: [-a, --approve, -c, --continue, -na, --no-approve, -nbt, --no-builtin-tools, -nc, --no-context-files, -ne,
    --no-extensions, --no-mcp, -np, --no-prompt-templates, --no-session, -ns, --no-skills, --no-themes, -nt, --no-tools,
    --offline, -p, --print, -r, --resume, --verbose]
  values: [--agent-dir, --append-system-prompt, -e, --extension, --model, --models, -n, --name, --provider, --session-dir,
    --skill, --system-prompt, --thinking, -t, --tools, -xt, --exclude-tools]
  once: [-c, --continue, --fork, -r, --resume, --session, --session-id]
  headless: [-p, --print, --mode]
  utility: [-h, --help, -v, --version, --export, --list-models, auth, config, install, list, mcp, remove, uninstall, update]
resume: [--session, "{{id}}"]
profile: [PI_CODING_AGENT_DIR, PI_CODING_AGENT_SESSION_DIR]
child_markers: [PI_CODING_AGENT, PI_SESSION_ID, PI_SESSION_FILE, PI_PROVIDER, PI_MODEL, PI_REASONING_LEVEL, AI_AGENT]

# The prompt is a bare line between two rules. A picker there starts with a blank line.
empty_prompt: '(?m)^──.*\n{cursor}\n──'
prompt: '(?m)^──.*\n([^─\n].*\n([^─\n].*\n|\n)*)?([^─\n].*)?{cursor}.*\n(.*\n)*──'
dialogs: ['\benter (to )?(select|submit|confirm)', '\besc\S* (to )?cancel']
permission: # it asks only for a rule, in the words of the extension below
  asks: '(?m)^──.*\n\n( allow .*\n(?:[^─\n].*\n|\n)*) → yes\n +no\n[^→]*\z'
  allow: "\r"
  refuse: "\e"

hooks:
  events:
    SessionStart: {is: session-start, text: plain}
    UserPromptSubmit: {is: user-prompt-submit, text: plain, deny: plain}
    PreToolUse: {is: pre-tool-use, deny: plain, ask: plain}
    PostToolUse: {is: post-tool-use, text: plain}
    Stop: {is: stop, text: plain, deny: plain}
    StopFailure: {is: interrupt}
    SessionEnd: {is: session-end}
  signs:
    failed: [{error: .}]
    limit: [{event: ^StopFailure$, message: '\b429\b|quota|(usage|rate).limit'}]
launch:
  args: [-e, "{{dir}}/ragtime.js"]
  files:
    ragtime.js: &extension |
      {{script}}
      export default function (pi) {
        let briefing, waiter, lastReply
        let cost = 0

        const about = (ctx) => ({
          session_id: ctx.sessionManager.getSessionId(), cwd: ctx.cwd, model: ctx.model?.id,
          cost: { total_cost_usd: cost }, context_window: { used_percentage: ctx.getContextUsage()?.percent },
        })
        const tell = (name, ctx, fields) => hook(name, { ...about(ctx), ...fields })
        const textOf = (content) => content.map((part) => part.text ?? "").join("\n")

        // The hook ends with status 2 and the mail once the agent is idle and has some. That leaves a draft as it is.
        function awaitMail(ctx) {
          if (waiter || !ctx.hasUI) return
          waiter = runHook(["--wait"], { hook_event_name: "Stop", ...about(ctx) }, (error, _, mail) => {
            waiter = undefined
            if (error?.code === 2) pi.sendUserMessage(mail.trim(), { deliverAs: "followUp" })
          })
        }

        pi.on("session_start", async ({ reason }, ctx) => {
          briefing = (await tell("SessionStart", ctx, { source: reason === "new" ? "clear" : reason })).text
          awaitMail(ctx)
        })
        pi.on("session_shutdown", async ({ reason }, ctx) => {
          waiter?.kill()
          await tell("SessionEnd", ctx, { reason })
        })
        pi.on("input", async (event, ctx) => {
          const { decision, reason, text } = await tell("UserPromptSubmit", ctx, { prompt: event.text })
          if (decision === "deny") {
            ctx.ui.notify(reason, "warning")
            return { action: "handled" }
          }
          return text ? { action: "transform", text: event.text + "\n\n" + text } : { action: "continue" }
        })
        pi.on("before_agent_start", (event) => (briefing ? { systemPrompt: event.systemPrompt + "\n\n" + briefing } : undefined))
        pi.on("tool_call", async ({ toolName, input }, ctx) => {
          const { decision, reason } = await tell("PreToolUse", ctx, { tool_name: toolName, tool_input: input })
          if (decision === "deny") return { block: true, reason }
          if (decision === "ask" && !(ctx.hasUI && (await ctx.ui.confirm("Allow " + toolName + "?", reason + "\n" + JSON.stringify(input))))) {
            return { block: true, reason: "The user did not approve this: " + reason }
          }
        })
        pi.on("tool_result", async ({ toolName, input, content, isError }, ctx) => {
          if (ctx.signal?.aborted) return
          const output = textOf(content)
          const { text } = await tell("PostToolUse", ctx, { tool_name: toolName, tool_input: input, tool_response: output, error: isError ? output : undefined })
          if (text) return { content: [...content, { type: "text", text }] }
        })
        pi.on("message_end", ({ message }) => {
          if (message.role !== "assistant") return
          cost += message.usage?.cost?.total ?? 0
          lastReply = message
        })

        let stopped = false
        pi.on("agent_start", () => { stopped = false })
        pi.on("agent_before_settle", async (event, ctx) => {
          if (lastReply?.stopReason === "error") return
          const { reason, text } = await tell("Stop", ctx, { last_assistant_message: textOf(lastReply?.content ?? []) })
          const more = [reason, text].filter(Boolean).join("\n\n")
          stopped = !more
          if (more) return { entries: [...event.entries, { type: "custom_message", customType: "ragtime", content: more, display: true }], continue: true }
        })
        pi.on("agent_settled", async (_, ctx) => {
          if (!stopped) await tell("StopFailure", ctx, { message: lastReply?.errorMessage })
          awaitMail(ctx)
        })
      }
setup:
  folder: [$PI_CODING_AGENT_DIR, $HOME/.pi/agent]
  files:
    extensions/ragtime.js: *extension

reports_cost: true
