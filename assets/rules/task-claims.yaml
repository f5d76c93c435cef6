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
      load("tasks.star", "change", "claim", "holder", "is_for", "is_mover", "or_reject", "owner_of", "running", "tasks")

      me = event.session_id  # empty for the human
      asker = event.by or event.actor
      old = event.before or {}
      mine = is_mover(event, owner_of(old))

      # A task that is held is its owner's alone, and the human's.
      if me and holder(old):
          if not mine and event.by not in ("human", old.get("owner")):
              reject("task %s belongs to %s: take another, or write to messages/%s/inbox/" % (event.id, old["owner"], old["owner"]))
          if event.event_type == "vfs-write":
              response.approve()  # an owner may save straight into another directory

      task = None if event.undo else tasks().get(event.id)
      if not task:
          return
      came, went = old.get("state"), task.get("state")

      def check_claim(session):
          if not session:
              reject("%s %s, so it cannot claim a task" % (me, "has exited" if event.shell_id else "is not a session"))
          if came == "done" and not mine:
              reject("task %s is done: take another, or move it to tasks/pending/ to have it done again" % event.id)
          if session["team"] and asker != "human" and not is_for(task, session["project"]):
              reject("task %s is for the project %s: take one of your own, as `rt task next` does" % (event.id, task["project"]))

      # The owner stays on a task that has left active/, as the record of who did the work.
      fields = {"owner": old.get("owner")}
      hand_to = None
      if went in ("inbox", "pending"):
          fields.update(owner=None, owner_id=None)
      elif went == "active" and me and not (mine and came == "active"):
          check_claim(running(event.shell_id or me))
          fields.update(owner=me, owner_id=event.shell_id or None)
          if task.get("landed"):  # it is done anew
              fields.update(landed=None, landed_on=None, commit=None, diffstat=None, flaky=None)
      elif went == "active" and not me:
          # The human owns nothing, but hands a task to the session that they name, or back to the one that had it.
          if task.get("owner") and task["owner"] != old.get("owner"):
              hand_to = running(task["owner"])
              if not hand_to:
                  reject("the owner must be a running session, and %s is not: see rt sh list" % task["owner"])
          elif came != "active":
              hand_to = running(owner_of(old))
              if not hand_to:
                  fields.update(owner=None, owner_id=None)

      if came != went:
          fields.update(delay=None, failure=None)
          if went != "pending":
              fields["kept_for"] = None
          if came == "failed" and asker == "human":
              fields["attempts"] = None
          if went == "done" and not task.get("landing"):
              fields["returned"] = None
              if mine:
                  fields["branch"] = (agents.get(me) or {}).get("branch") or None
      change(task, fields)

      if hand_to:
          or_reject(claim(event.id, hand_to["shell_id"], by="human"))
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
