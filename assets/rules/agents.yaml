name: builtin:agents
priority: -100
doc: |
  Each session's `status.json`, its screen as text, its raw output and its tool calls. Writing to `input` types
  into its terminal, so to talk to an agent send a message instead.
vfs:
  - root: agents
    dyn_key: {source: sessions}
    # What the sidebar, `rt sh list` and status.json show as a session's task.
    badge: {table: tasks, field: owner_id, filter: {state: active}}
    files:
      - {name: output.log, source: output}
      - {name: screen.txt, source: screen}
      - {name: input, source: input}
      - {name: status.json, source: status}
      - {name: events.jsonl, source: events}
tests:
  - name: a session has a directory
    agents: [{name: ann}]
    steps:
      - expect:
          list: {agents/ann: [output.log, screen.txt, input, status.json, events.jsonl]}
