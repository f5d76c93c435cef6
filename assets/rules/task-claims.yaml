# Who owns a task, and who may touch it. Every claim is a file event on tasks/active/ with the claimant
# as its session: `rt task next`, `rt task give` and dispatch raise one with db.move.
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
      load("tasks.star", "UNKNOWN", "change", "claim", "holder", "is_for", "is_mover", "or_reject", "owner_of", "running", "tasks")

      me = event.session_id  # empty for the human
      old = event.before or {}
      mine = is_mover(event, owner_of(old))

      NOBODY = {"owner": None, "owner_id": None}
      AS_BEFORE = {"owner": old.get("owner")}

      # An active task is for its owner and the human alone. Either may give it to another.
      if me and holder(old):
          if not mine and event.by not in ("human", old["owner"]):
              reject("task %s belongs to %s: take another, or write to messages/%s/inbox/" % (event.id, old["owner"], old["owner"]))
          if event.event_type == "vfs-write":
              response.approve()  # an owner may save straight into another directory

      task = None if event.undo else tasks().get(event.id)
      if not task:
          return
      came_from, went_to = old.get("state"), task.get("state")

      def give_to(session):
          change(task, AS_BEFORE)
          or_reject(claim(event.id, session["shell_id"], by="human"))

      # In inbox/ and pending/, a task is nobody's.
      if went_to in ("inbox", "pending"):
          change(task, NOBODY)

      # Once it has left active/, it keeps the name of whoever did the work. So it does when its owner edits it.
      elif went_to != "active" or (mine and came_from == "active"):
          change(task, AS_BEFORE)

      elif me == UNKNOWN and came_from != "done":
          change(task, NOBODY)

      # A session that moves it to active/ claims it.
      elif me:
          session = running(event.shell_id or me)
          if not session:
              reject("%s %s, so it cannot claim a task" % (me, "has exited" if event.shell_id else "is not a session"))
          if came_from == "done" and not mine:
              reject("task %s is done: take another, or move it to tasks/pending/ to have it done again" % event.id)
          if session["team"] and event.by != "human" and not is_for(task, session["project"]):
              reject("task %s is for the project %s: take one of your own, as `rt task next` does" % (event.id, task["project"]))
          change(task, {"owner": me, "owner_id": session["shell_id"]})

      # The human owns nothing. By writing a new `owner`, they give the task to that session.
      elif task.get("owner") and task["owner"] != old.get("owner"):
          session = running(task["owner"])
          if not session:
              reject("the owner must be a running session, and %s is not: see rt sh list" % task["owner"])
          give_to(session)

      # Any other edit of theirs leaves the owner as it is.
      elif came_from == "active":
          change(task, AS_BEFORE)

      # By moving it back to active/, they return it to the session that had it. If that has gone, it is nobody's.
      elif running(owner_of(old)):
          give_to(running(owner_of(old)))
      else:
          change(task, NOBODY)
tests:
  - name: the mover owns the task, and others are told who has it
    agents: [{name: w1, branch: feature}, {name: w2}]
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
        expect: {files: {tasks/done/a.json: {owner: w1, branch: feature}}}

  - name: a later session of the same name is not the owner
    agents: [{name: w1}]
    steps:
      - {write: tasks/active/a.json, as: w1}
      - {agents: [{name: w1, shell_id: later}], move: tasks/active/a.json, to: tasks/done/, as: w1, refused: belongs to w1}

  - name: the human takes a task back or hands it on, and owns nothing
    agents: [{name: w1}, {name: w2}]
    steps:
      - {write: tasks/active/a.json, body: {title: A}, as: w1}
      - {write: tasks/active/a.json, body: {owner: nobody}, refused: must be a running session}
      - write: tasks/active/a.json
        body: {owner: w2}
        expect: {files: {tasks/active/a.json: {owner: w2, owner_id: id-w2}}}
      - {move: tasks/active/a.json, to: tasks/blocked/, as: w2}
      - {move: tasks/blocked/a.json, to: tasks/active/, expect: {files: {tasks/active/a.json: {owner: w2}}}}
      - {move: tasks/active/a.json, to: tasks/pending/a.json}
      - move: tasks/pending/a.json
        to: tasks/active/a.json
        expect: {files: {tasks/active/a.json: {owner: null, project: null}}}

  - name: what a dead session left running cannot claim
    agents: [{name: w1, state: exited}]
    steps:
      - {write: tasks/pending/a.json, body: {title: A}}
      - {move: tasks/pending/a.json, to: tasks/active/a.json, as: w1, refused: has exited}
      - {event: command, with: {command: task-next}, as: w1, refused: has exited}

  - name: a late claim does not reopen a task, and one that is done again names its new branch
    agents: [{name: w1, branch: one}, {name: w2, branch: two}]
    steps:
      - {write: tasks/active/a.json, as: w1}
      - {move: tasks/active/a.json, to: tasks/done/, as: w1}
      - {move: tasks/done/a.json, to: tasks/active/, as: w2, refused: task a is done}
      - {move: tasks/done/a.json, to: tasks/pending/, as: w2}
      - {move: tasks/pending/a.json, to: tasks/active/, as: w2}
      - move: tasks/active/a.json
        to: tasks/done/
        as: w2
        expect: {files: {tasks/done/a.json: {owner: w2, branch: two}}}

  - name: a team cannot claim another project's task
    agents: [{name: s, project: /shop, team: {member: s}}, {name: b, project: /blog, team: {member: b}}]
    steps:
      - {write: tasks/pending/a.json, as: s}
      - {move: ready/a.json, to: tasks/active/, as: b, refused: is for the project /shop}
      - {move: ready/a.json, to: tasks/active/, as: s}
