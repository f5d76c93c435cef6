# `rt task return`, `rt land NAME`, and the `land:` of the team file.
name: builtin:landing-commands
match: {event: command, command: task-return|land-work|land-settings}
actions:
  - type: starlark
    script: |
      load("landing.star", "STATES", "settings")
      load("tasks.star", "RAGTIME", "or_reject", "tasks")

      def send_back(id, text):
          task = tasks().get(id)
          if not task:
              reject("no task has the id %s: see rt task list" % id, code="not-found")
          if task.get("state") in ("inbox", "pending", "active"):
              reject("task %s is not finished: it is in tasks/%s/" % (id, task["state"]))
          tasks().update(id, {"returned": {"reason": "review", "text": text}, "kept_for": task.get("owner")})
          or_reject(db.move(tasks().path(id), "tasks/pending/"))
          response.answer(tasks().get(id) or {})

      def land_work(task):
          """Makes a task of work that was done outside any, in place of an earlier one that did not land."""
          worktree = task["landing"]["outside"]["worktree"]
          for earlier in tasks().query(where={"project": event.project, "state": list(STATES) + ["pending", "blocked", "failed"]}):
              if ((earlier.get("landing") or {}).get("outside") or {}).get("worktree") != worktree:
                  continue
              if earlier["state"] in ("queued", "checking"):
                  reject("its earlier work is in the queue, as task %s: wait for that" % earlier["id"], code="busy")
              if task["landing"]["outside"]["commit"] and earlier["commit"] == earlier["landing"]["outside"]["commit"]:  # all of it is in the new one
                  tasks().delete(earlier["id"])
          state = "review" if task["landing"].get("review") else "queued"
          response.answer(tasks().upsert(task["id"], dict(task, project=event.project, state=state)))

      if event.command == "task-return":
          send_back(event.args["id"], event.args["text"])
      elif event.actor != RAGTIME:
          reject("that comes only from the team file, through rt up and rt land")
      elif event.command == "land-work":
          land_work(event.args)
      else:
          id = event.args.get("id") or settings(event.project)["id"]
          db.table("land_settings").upsert(id, dict(event.args, project=event.project))
tests:
  - name: a reviewer's notes send a task back to its author, at no cost
    agents: [{name: w}, {name: other, state: working, team: {dispatch: true}}]
    steps:
      - {write: tasks/active/a.json, as: w}
      - {event: command, with: {command: task-return, args: {id: a, text: x}}, refused: is not finished}
      - {move: tasks/active/a.json, to: tasks/done/, as: w}
      - event: command
        with: {command: task-return, args: {id: a, text: Add a test}}
        expect:
          files: {tasks/active/a.json: {owner: w, attempts: null, returned: {reason: review, text: Add a test}}}
          nudges: [{to: w, text: "sent it back, with these notes:\nAdd a test"}]
      - {move: tasks/active/a.json, to: tasks/done/, as: w, expect: {files: {tasks/done/a.json: {returned: null}}}}
