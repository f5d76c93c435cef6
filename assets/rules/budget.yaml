# An agent that has spent its budget_usd may finish the task that it holds, and gets no other.
# What it has spent counts until `rt down`, however often it exits and is started again.
name: builtin:budget
priority: 100
match:
  - {event: agent-start|statusline|stop|agent-exit}
  - {event: command, command: task-next|team-changed}
  - {event: vfs-move|vfs-write, vfs_path: tasks/active/*, session: "*"}
actions:
  - type: starlark
    script: |
      load("tasks.star", "holder", "is_mover", "over_budget", "spent", "team_projects")

      def dollars(amount):
          cents = int(amount * 100 + 0.5)
          return "$%d.%d%d" % (cents // 100, cents // 10 % 10, cents % 10)

      me = event.session_id
      session = agents.get(me)
      spending = db.table("spending")

      if event.command == "team-changed":
          for ended in [] if event.project in team_projects() else spending.query(where={"project": event.project}):
              spending.delete(ended["id"])
      elif event.event_type == "agent-exit":
          if session and session["team"] and session["team"]["budget_usd"] and session["cost_usd"]:
              spending.upsert(session["shell_id"], {"project": session["project"], "member": session["team"]["member"], "cost_usd": session["cost_usd"]})
          db.table("over_budget").delete(me)
      elif session and over_budget(session):
          budget = session["team"]["budget_usd"]
          why = "%s has spent %s of its budget of %s" % (session["name"], dollars(spent(session)), dollars(budget))
          if event.event_type not in ("agent-start", "statusline", "stop"):
              if not is_mover(event, holder(event.before)):
                  reject(why + ", so it gets no new task")
          elif (db.table("over_budget").get(me) or {}).get("budget") != budget:
              db.table("over_budget").upsert(me, {"budget": budget})
              notify(why + ", and gets no new task. To go on, raise budget_usd in the team file and run `rt trust` and `rt up`, or start the count afresh with `rt down`", session=me,
                  cause=("over_budget", me), as_long_as={"budget": budget})
tests:
  - name: past the budget the human is told once, and only the task in hand goes on
    agents: [{name: w1, cost_usd: 4.99, team: {dispatch: true, budget_usd: 5}}]
    steps:
      - {write: tasks/pending/a.json, body: {}}
      - {write: tasks/pending/b.json, body: {}}
      - {event: statusline, as: w1, expect: {notices: []}}
      - agents: [{name: w1, cost_usd: 5.07, team: {dispatch: true, budget_usd: 5}}]
        event: statusline
        as: w1
        expect: {notices: [w1 has spent $5.07 of its budget of $5.00]}
      - {event: statusline, as: w1, expect: {notices: []}}
      - {write: tasks/active/a.json, body: {notes: done}, as: w1}
      - {move: tasks/active/a.json, to: tasks/done/a.json, as: w1}
      - {event: agent-idle, as: w1, expect: {list: {ready: [b.json]}}}
      - {move: tasks/pending/b.json, to: tasks/active/b.json, as: w1, refused: gets no new task}
      - {event: command, with: {command: task-next}, as: w1, refused: gets no new task}
      - {event: command, with: {command: task-give, args: {id: b, session: w1}}, refused: gets no new task}
      - agents: [{name: w1, cost_usd: 5.07, team: {dispatch: true, budget_usd: 10}}]
        event: command
        with: {command: team-changed}
        expect: {files: {tasks/active/b.json: {owner: w1}}}

  - name: an exit does not renew a budget, and rt down does
    agents: [{name: w1, project: /shop, state: exited, cost_usd: 3, team: {member: w1, budget_usd: 5}}]
    steps:
      - {write: tasks/pending/a.json, body: {}}
      - {event: agent-exit, as: w1}
      - {agents: [{name: w1, shell_id: second, state: idle, cost_usd: 2.5}], event: command, with: {command: team-changed, project: /shop}}
      - {move: tasks/pending/a.json, to: tasks/active/, as: w1, refused: has spent $5.50}
      - {agents: [{name: w1, state: exited}], event: agent-exit, as: w1}
      - {event: command, with: {command: team-changed, project: /shop}}
      - {agents: [{name: w1, shell_id: third, state: idle, cost_usd: 0}], move: tasks/pending/a.json, to: tasks/active/, as: w1}
