# `rt task give ID AGENT` makes that agent the owner of a task.
name: builtin:task-give
match: {event: command, command: task-give}
actions:
  - type: starlark
    script: |
      tasks = db.table("tasks")
      id, name = event.args["id"], event.args["session"]
      task, session = tasks.get(id), agents.get(name)

      if not task:
          reject("no task has the id %s: see rt task list" % id, code="not-found")
      if not session or session["state"] == "exited":
          reject("%s is not running: see rt sh list" % name, code="not-found")
      if task.get("state") == "done":
          reject("task %s is done: move it to pending first" % id)
      if task.get("waiting_on"):
          reject("task %s is waiting on %s" % (id, ", ".join(task["waiting_on"])))
      if event.session_id and task.get("state") == "active" and task.get("owner", event.session_id) != event.session_id:
          reject("task %s belongs to %s" % (id, task["owner"]))
      home = session["project"]
      if event.session_id and session["team"] and task.get("project", home) not in (home, home.split("/")[-1]):
          reject("task %s is for the project %s, and only the human can give it to another's team" % (id, task["project"]))

      fields = {"state": "active", "owner": session["name"], "failure": None}
      if task.get("state") == "failed" and not event.session_id:
          fields["attempts"] = None
      response.answer(tasks.update(id, fields))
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
