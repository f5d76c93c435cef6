# `rt task return`, `rt land NAME`, and the `land:` of the team file.
name: builtin:landing-commands
match: {event: command, command: task-return|land-work|land-task|land-settings}
actions:
  - type: starlark
    script: |
      load("landing.star", "STATES", "run_step", "save", "settings", "with_landing")
      load("tasks.star", "RAGTIME", "or_reject", "tasks")

      def send_back(id, text):
          task = tasks().get(id)
          if not task:
              reject("no task has the id %s: see rt task list" % id, code="not-found")
          if task.get("state") in ("inbox", "pending", "active"):
              reject("task %s is not finished: it is in tasks/%s/" % (id, task["state"]))
          if task.get("state") == "proposed" and task.get("returned"):  # news that has waited for the human
              text += "\n\n" + task["returned"]["text"]
          tasks().update(id, {"returned": {"reason": "review", "text": text}, "kept_for": task.get("owner")})
          or_reject(db.move(tasks().path(id), "tasks/pending/"))
          response.answer(tasks().get(id) or {})

      def land_work(task):
          """Makes a task of work that was done outside any. It may take the place of an earlier one that has not landed."""
          worktree = task["landing"]["outside"]["worktree"]
          for other in tasks().query(where={"project": event.project, "state": ["queued", "checking"]}):
              if ((other.get("landing") or {}).get("outside") or {}).get("worktree") == worktree and not (other["id"] == task["id"] and other["landing"].get("checked") and other.get("delay")):
                  reject("its earlier work is in the queue, as task %s: wait for that" % other["id"], code="busy")
          earlier = tasks().get(task["id"]) or {}
          if earlier.get("state") == "active" or (earlier.get("landing") or {}).get("step"):
              reject("its earlier work is being worked on, as task %s: wait for that" % task["id"], code="busy")
          if task.pop("follows", None) not in (None, earlier.get("commit")):
              reject("someone has just pushed to its pull request: try again", code="busy")
          kept = {field: value for field, value in (earlier.get("landing") or {}).items() if field in ("proposal", "via", "pre_push", "title", "at_red")}
          task["landing"] = dict(kept, **{field: value for field, value in task["landing"].items() if value})
          task = dict({"title": earlier.get("title"), "pr": earlier.get("pr")} if "pr" in earlier else {}, project=event.project, **task)
          task["landing"].update(step="saving", job=run_step("save", task, None, replace=True))
          response.answer(tasks().upsert(task["id"], task))

      def land_task(task, choices, again):
          """Notes how the human wants a task landed. One that is held, or now has another target, is judged again."""
          if not task or not task.get("landing"):
              return
          rerouted = "via" in choices and choices["via"] != (task["landing"].get("via") or settings(task["project"]).get("via"))
          if task["state"] == "checking" and (rerouted or choices.get("title") not in (None, task["landing"].get("title"))):
              reject("task %s is being checked: move it to landing/review/ first" % task["id"], code="busy")
          task = tasks().update(task["id"], {"landing": with_landing(task, **choices)})
          if task["state"] in STATES and (rerouted or again or task.get("held")) and not task["landing"].get("step"):
              save(task, pinned=True)

      if event.command == "task-return":
          send_back(event.args["id"], event.args["text"])
      elif event.actor != RAGTIME:
          reject("the settings for landing come only from the team file, through `rt up` and `rt land`")
      elif event.command == "land-work":
          land_work(dict(event.args))
      elif event.command == "land-task":
          land_task(tasks().get(event.args["id"]), event.args.get("landing") or {}, event.args.get("again"))
      else:
          id = event.args.get("id") or settings(event.project)["id"]
          for other in db.table("land_settings").query(where={"project": event.project}):  # of a project that was in this folder before
              if other["id"] != id:
                  db.table("land_settings").delete(other["id"])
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
