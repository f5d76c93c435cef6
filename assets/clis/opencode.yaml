title: OpenCode
package: opencode-ai
tested: 1.19.5
dialect: opencode # names the plugin in $OPENCODE_CONFIG_CONTENT

flags:
  words: kept
  switches: [--auto, -c, --continue, --fork, --mdns, --mini, --no-replay, --print-logs, --pure]
  values: [--agent, --hostname, --log-level, -m, --model, --port]
  once: [-c, --continue, --fork, --prompt, -s, --session]
  headless: [run]
  hookless: [--pure]
  utility: [-h, --help, -v, --version, acp, agent, attach, auth, completion, db, debug, export, github, import, mcp, models,
    plug, plugin, pr, providers, serve, session, stats, uninstall, upgrade, web]
resume: [--session, "{{id}}"]
profile: [OPENCODE_CONFIG, OPENCODE_CONFIG_DIR]
child_markers: [OPENCODE, OPENCODE_PID, OPENCODE_RUN_ID, OPENCODE_PROCESS_ROLE]

# The prompt's box has a blank row, the text, a blank row and the model. A sidebar may stand to its right.
cursor_shows: true
empty_prompt: '(?m)(\A|^ *[^ ┃\n].*\n|^ {20}.*\n|^\n) *┃( {9}.*)?\n *┃  {cursor}(ask anything.*| {9}.*)?\n *┃( {9}.*)?\n *┃.*·.*\n( *┃.*\n)? *╹'
prompt: '(?m)^ *┃  .*{cursor}.*\n( *┃.*\n)+ *╹'
dialogs: ['permission required', 'enter (to )?(confirm|submit|select)', '(?m)\S {4,}esc( {4}|$)']
permission:
  asks: '(?m)^ *┃ +△ (permission required.*\n(?: *┃.*\n)*) *┃ +allow once +allow always.*(?:\n *┃.*)*(?:\n.*)?\z'
  allow: "\r"
  refuse: "\e"
busy: ['╹▀.*\n.*([■⬝]{4}|esc +(again to )?interrupt).*(\n.*){0,3}$']

hooks:
  events:
    SessionStart: {is: session-start, text: plain}
    UserPromptSubmit: {is: user-prompt-submit, text: plain, deny: plain}
    PreToolUse: {is: pre-tool-use, deny: plain}
    PermissionRequest: {is: permission-request, approve: plain, deny: plain}
    PostToolUse: {is: post-tool-use, text: plain}
    PostToolUseFailure: {is: post-tool-use}
    PostOtherTool: {is: post-tool-use} # such as an MCP tool, whose result is not plain text
    Notification: {is: notification}
    Stop: {is: stop, text: plain, deny: plain}
    StopFailure: {is: interrupt}
    SubagentStart: {is: subagent-start}
    SubagentStop: {is: subagent-stop}
  signs:
    failed: [{error: .}]
    limit: [{notification_type: ^limit$}, {event: ^StopFailure$, message: quota|usage limit}]
    limit_continues: [{notification_type: ^limit$}]
    limit_over: [{notification_type: ^limit_over$}]
launch:
  files:
    ragtime.js: &plugin |
      {{script}}
      const granted = {{writable}}

      export const Ragtime = async ({ client, directory }) => {
        const sessions = new Map()
        const costs = new Map() // by message
        let model, context, window, current

        async function find(id) {
          if (!sessions.has(id)) {
            const parent = (await client.session.get({ path: { id } })).data?.parentID
            if (!sessions.has(id)) sessions.set(id, { id, parent, source: "resume" })
          }
          return sessions.get(id)
        }

        const tell = (name, session, fields) => hook(name, {
          session_id: current ?? session.id, agent_id: session.parent && session.id, cwd: directory, model,
          cost: { total_cost_usd: [...costs.values()].reduce((a, b) => a + b, 0) },
          context_window: { used_percentage: context && window ? (100 * context) / window : undefined },
          ...fields,
        })

        async function endTurn(session) {
          if (!session.busy) return
          const error = session.error
          session.busy = session.error = session.limited = undefined
          if (session.parent) return tell("SubagentStop", session)
          if (session.id !== current) return
          if (error) return tell("StopFailure", session, { message: error })
          const { reason, text } = await tell("Stop", session, { last_assistant_message: session.said })
          const more = [reason, text].filter(Boolean).join("\n\n")
          if (more) await client.session.promptAsync({ path: { id: session.id }, body: { ...session.choices, parts: [{ type: "text", text: more }] } })
        }

        // OpenCode waits out a limit by itself. A short wait is only a retry.
        async function followStatus(session, status) {
          if (status.type === "idle") return endTurn(session)
          if (status.type === "retry" && status.next - Date.now() > 60_000) {
            session.limited = true
            await tell("Notification", session, { notification_type: "limit", message: status.message, resets_at: status.next / 1000 })
          } else if (status.type === "busy" && session.limited) {
            session.limited = false
            await tell("Notification", session, { notification_type: "limit_over" })
          }
        }

        async function answer(session, request) {
          const isGranted = (pattern) => granted.some((dir) => pattern.startsWith(dir + "/"))
          const { decision, reason } = request.permission === "external_directory" && request.patterns.every(isGranted)
            ? { decision: "approve" }
            : await tell("PermissionRequest", session, { tool_name: request.permission, tool_input: request.metadata })
          const reply = { approve: "once", deny: "reject" }[decision]
          // With a message, a refusal leaves the turn running. The client that plugins get has no method that takes one.
          if (reply) await client._client.post({ url: `/permission/${request.id}/reply`, body: { reply, message: reason } })
          if (reply) session.answered = request.id
        }

        const handlers = {
          "session.status": (session, { status }) => followStatus(session, status),
          "session.error": (session, { error }) => { session.error = error?.data?.message ?? "error" },
          "permission.asked": answer,
          "permission.replied": (session, { reply, requestID }) => { if (reply === "reject" && requestID !== session.answered) session.error = "refused" },
          "message.updated": (session, { info }) => {
            if (info.role !== "assistant" || !info.time.completed) return
            costs.set(info.id, info.cost)
            if (!session.parent && info.tokens.total) context = info.tokens.total
          },
          "message.part.updated": async (session, { part }) => {
            if (part.type === "text" && part.time?.end) session.said = part.text // a prompt's parts have no time
            if (part.state?.status !== "error") return
            await tell("PostToolUseFailure", session, { tool_name: part.tool, tool_input: part.state.input, error: part.state.error })
          },
        }
        let queue = Promise.resolve() // OpenCode does not wait for one event before the next

        return {
          event: async ({ event: { type, properties } }) => {
            const id = properties?.sessionID
            if (type === "session.created") sessions.set(id, { id, parent: properties.info.parentID, source: current ? "clear" : "startup" })
            if (handlers[type] && id) queue = queue.then(async () => handlers[type](await find(id), properties)).catch(() => {})
          },
          "chat.message": async (input, { message, parts }) => {
            const session = await find(input.sessionID)
            session.busy = true
            session.said = undefined
            session.choices = { agent: message.agent, model: message.model }
            if (session.parent) return void (await tell("SubagentStart", session))
            model = message.model?.modelID
            if (current !== session.id) {
              current = session.id
              session.briefing = (await tell("SessionStart", session, { source: session.source })).text
              session.source = "resume"
            }
            const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
            const { decision, reason, text } = await tell("UserPromptSubmit", session, { prompt: typed.map((part) => part.text).join("\n") })
            if (decision === "deny") throw new Error(reason)
            if (text && typed.length) typed.at(-1).text += "\n\n" + text
          },
          "experimental.chat.system.transform": async (input, { system }) => {
            const briefing = sessions.get(input.sessionID)?.briefing
            if (briefing) system.push(briefing)
            if (input.sessionID === current && input.model?.id === model) window = input.model.limit?.context
          },
          "tool.execute.before": async ({ tool, sessionID }, { args }) => {
            const session = await find(sessionID)
            session.error = undefined // the turn has gone on
            const { decision, reason } = await tell("PreToolUse", session, { tool_name: tool, tool_input: args })
            if (decision === "deny") throw new Error(reason)
          },
          "tool.execute.after": async ({ tool, sessionID, args }, result) => {
            const takesText = typeof result?.output === "string"
            const { text } = await tell(takesText ? "PostToolUse" : "PostOtherTool", await find(sessionID), {
              tool_name: tool, tool_input: args, tool_response: result?.output ?? result, error: result?.metadata?.exit ? result.output : undefined,
            })
            if (text) result.output += "\n\n" + text
          },
        }
      }
setup:
  folder: [$XDG_CONFIG_HOME/opencode, $HOME/.config/opencode]
  files:
    plugins/ragtime.js: *plugin

reports_cost: true
stops_late: true
