name: builtin:task-claims
doc: |
  Claim a task with `mv tasks/pending/ID.json tasks/active/`. If that fails, someone else has it: take another.
  It is then yours alone, until you move it on or exit. When you have finished, add `notes` for the tasks that
  depend on it and move it to `tasks/done/`. If you cannot finish, say why in `notes` and move it to
  `tasks/blocked/` or `tasks/failed/`.
priority: -200  # after the task has been stored, so that this sees it as it will be
match:
  - {event: vfs-write|vfs-move, table: tasks}
  - {event: vfs-delete, table: tasks, session: "*"}
actions:
  - type: starlark
    script: |
      me = event.session_id  # empty for the human
      old = event.before or {}
      if not me and event.event_type == "vfs-move" and not ("owner" in old or "attempts" in old or "failure" in old or "branch" in old):
          return  # a move keeps the body, and this one has nothing to bring up to date
      tasks = db.table("tasks")
      owner = old.get("owner")
      held = owner and old.get("state") == "active"

      if held and me:
          if me != owner:
              reject("task %s belongs to %s: take another, or write to messages/%s/inbox/" % (event.id, owner, owner))
          if event.event_type == "vfs-write":
              response.approve()  # an owner may save straight into another directory
      elif me and event.event_type == "vfs-write" and event.project and str(old.get("project")).startswith("/"):
          if old["project"] != event.project and "updated_at" not in json.decode(event.vfs_data):  # not an edit
              reject("the id %s is taken by a task of %s: choose another" % (event.id, old["project"]), code="exists")

      task = None if event.undo or event.event_type == "vfs-delete" else tasks.get(event.id)
      if not task or not (me or old or event.project or "owner" in task or "attempts" in task or "failure" in task):
          return  # nothing is left, or it is the human's plain new task

      def running(name):
          session = agents.get(name) if type(name) == "string" else None
          return session if session and session["state"] != "exited" else None

      def new_project():
          named = task.get("project")
          if not named:
              return (old.get("project") if old else event.project) or None
          if not me or named == old.get("project") or str(named).startswith("/"):
              return named
          # Any other word would keep the task from every team, and nobody would be told.
          for root in [event.project] + [session["project"] for session in agents.list()]:
              if root.split("/")[-1] == named:
                  return root
          reject("`project` decides which team gets a task, and no session is in %r: leave it out, or give a project's path" % (named,), code="invalid")

      def check_claim():
          session, project = running(me), old.get("project")
          if not session:
              reject("%s has exited, so it cannot claim a task" % me)
          if old.get("state") == "done" and owner != me:
              reject("task %s is done: take another, or move it to tasks/pending/ to have it done again" % event.id)
          if session["team"] and project and project not in (event.project, event.project.split("/")[-1]):
              reject("task %s is for the project %s: take one of your own, as `rt task next` does" % (event.id, project))

      def new_owner():
          if task.get("state") in ("inbox", "pending"):
              return None
          if task.get("state") != "active":
              return owner  # it stays as the record of who did the work
          if me:
              if not held:
                  check_claim()
              return me
          named = task.get("owner")
          if named and named != owner:
              if not running(named):
                  reject("the owner must be a running session, and %s is not: see rt sh list" % named)
              return named
          return owner if held or running(owner) else None

      state = task.get("state")
      retried = not me and old.get("state") == "failed" and state != "failed"
      kept = {
          "owner": new_owner(),
          "attempts": None if retried else old.get("attempts"),
          "failure": old.get("failure") if state == "failed" else None,
          "project": new_project(),
          "branch": task.get("branch") or old.get("branch"),
      }
      unfinished = ("inbox", "pending", "active", "blocked", "failed")  # another rule may add a state such as review
      if old and old.get("state") not in unfinished and state in unfinished and kept["branch"] == old.get("branch"):
          kept["branch"] = None  # whoever does it again may be on another
      elif held and me and state not in unfinished and not kept["branch"]:
          kept["branch"] = (agents.get(me) or {}).get("branch") or None
      changes = {field: value for field, value in kept.items() if task.get(field) != value}
      if changes:
          tasks.update(event.id, changes)
tests:
  - name: the mover owns the task, and others are told who has it
    agents: [{name: w1, branch: rt/w1}, {name: w2}]
    steps:
      - {write: tasks/pending/a.json, body: {title: A}}
      - move: tasks/pending/a.json
        to: tasks/active/a.json
        as: w1
        expect: {files: {tasks/active/a.json: {owner: w1, attempts: null}}}
      - {move: tasks/active/a.json, to: tasks/done/a.json, as: w2, refused: belongs to w1}
      - {write: tasks/active/a.json, body: {owner: w2}, as: w2, refused: belongs to w1}
      - {delete: tasks/active/a.json, as: w2, refused: belongs to w1}
      - move: tasks/active/a.json
        to: tasks/done/a.json
        as: w1
        expect: {files: {tasks/done/a.json: {owner: w1, branch: rt/w1}}}

  - name: a new body neither drops nor forges what the rules keep
    agents: [{name: w1, project: /shop}, {name: w2}]
    steps:
      - {write: tasks/active/a.json, body: {title: A}, as: w1}
      - write: tasks/active/a.json
        body: {notes: half done, owner: w2, attempts: 7}
        as: w1
        expect: {files: {tasks/active/a.json: {owner: w1, project: /shop, attempts: null}}}
      - write: tasks/active/a.json
        body: {title: B}
        expect: {files: {tasks/active/a.json: {owner: w1, project: /shop, title: B}}}

  - name: the human takes a task back or hands it on, and owns nothing
    agents: [{name: w1}, {name: w2}]
    steps:
      - {write: tasks/active/a.json, body: {title: A}, as: w1}
      - {write: tasks/active/a.json, body: {owner: nobody}, refused: must be a running session}
      - write: tasks/active/a.json
        body: {owner: w2}
        expect: {files: {tasks/active/a.json: {owner: w2}}}
      - {move: tasks/active/a.json, to: tasks/pending/a.json}
      - move: tasks/pending/a.json
        to: tasks/active/a.json
        expect: {files: {tasks/active/a.json: {owner: null, project: null}}}

  - name: two projects that choose one id do not overwrite each other
    agents: [{name: s, project: /shop}, {name: b, project: /blog}]
    steps:
      - {write: tasks/pending/setup.json, body: {title: Shop}, as: s}
      - {write: tasks/pending/setup.json, body: {title: Blog}, as: b, refused: taken by a task of /shop}

  - name: what a dead session left running cannot claim
    agents: [{name: w1, state: exited}]
    steps:
      - {write: tasks/pending/a.json, body: {title: A}}
      - {move: tasks/pending/a.json, to: tasks/active/a.json, as: w1, refused: has exited}

  - name: a late claim does not reopen a task, and one that is done again names its new branch
    agents: [{name: w1, branch: rt/w1}, {name: w2, branch: rt/w2}]
    steps:
      - {write: tasks/active/a.json, as: w1}
      - {move: tasks/active/a.json, to: tasks/done/, as: w1}
      - {move: tasks/done/a.json, to: tasks/active/, as: w2, refused: task a is done}
      - {move: tasks/done/a.json, to: tasks/pending/, as: w2}
      - {move: tasks/pending/a.json, to: tasks/active/, as: w2}
      - move: tasks/active/a.json
        to: tasks/done/
        as: w2
        expect: {files: {tasks/done/a.json: {owner: w2, branch: rt/w2}}}

  - name: a team cannot claim another project's task
    agents: [{name: s, project: /shop, team: {member: s}}, {name: b, project: /blog, team: {member: b}}]
    steps:
      - {write: tasks/pending/a.json, as: s}
      - {move: ready/a.json, to: tasks/active/, as: b, refused: is for the project /shop}
      - {move: ready/a.json, to: tasks/active/, as: s}

  - name: an agent names only a project that someone is in
    agents: [{name: s, project: /shop}, {name: b, project: /blog}]
    steps:
      - {write: tasks/pending/a.json, body: {project: Online shop}, as: s, refused: leave it out}
      - write: tasks/pending/a.json
        body: {project: blog}
        as: s
        expect: {files: {tasks/pending/a.json: {project: /blog}}}
