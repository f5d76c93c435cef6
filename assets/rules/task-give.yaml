# `rt task give ID AGENT` claims a task on that agent's behalf.
name: builtin:task-give
match: {event: command, command: task-give}
actions:
  - type: starlark
    script: |
      load("tasks.star", "claim", "or_reject", "running", "tasks")

      id, session = event.args["id"], running(event.args["session"])
      if not session:
          name = (agents.get(event.args["session"]) or {"name": event.args["session"]})["name"]
          reject("%s is not running: see rt sh list" % name, code="not-found")
      or_reject(claim(id, session["shell_id"], by=event.actor))
      response.answer(tasks().get(id) or {})
tests:
  - name: the agent owns the task and is told
    agents: [{name: w1}, {name: w2}]
    steps:
      - {write: tasks/inbox/a.json, body: {title: Fix login}}
      - event: command
        with: {command: task-give, args: {id: a, session: w1}}
        expect:
          files: {tasks/active/a.json: {owner: w1}}
          nudges: [{to: w1, text: Fix login}]
      - {event: command, with: {command: task-give, args: {id: a, session: w2}}, as: w2, refused: belongs to w1}

  - name: only work that can start goes to a session that runs
    agents: [{name: w1}, {name: gone, state: exited}]
    steps:
      - {write: tasks/pending/a.json, body: {}}
      - {write: tasks/pending/b.json, body: {needs: [a]}}
      - {event: command, with: {command: task-give, args: {id: b, session: w1}}, refused: waiting on a}
      - {event: command, with: {command: task-give, args: {id: a, session: gone}}, refused: not running}
      - {event: command, with: {command: task-give, args: {id: c, session: w1}}, refused: no task has the id c}

  - name: only the human gives a task to another project's team
    agents: [{name: s, project: /shop}, {name: b, project: /blog, team: {member: b}}]
    steps:
      - {write: tasks/pending/a.json, as: s}
      - {event: command, with: {command: task-give, args: {id: a, session: b}}, as: s, refused: is for the project /shop}
      - {event: command, with: {command: task-give, args: {id: a, session: b}}, expect: {answer: {owner: b}}}
