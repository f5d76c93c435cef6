# Done means landed: a task with unlanded work goes to landing/, and only the queue moves it on to done/.
name: builtin:landing-gate
priority: -210  # after builtin:task-claims has settled the owner
match:
  - {event: vfs-write|vfs-move, table: tasks}
  - {event: record-change, table: tasks, changed: state, vfs_path: tasks/done/*}
  - {event: record-change, table: tasks, changed: landing|landed|commit}
  - {event: record-change, table: tasks, changed: state, vfs_path: landing/*/*}
  - {event: record-change, table: tasks, changed: state, vfs_from: landing/*/*}
  - {event: vfs-write|vfs-move|vfs-delete, table: land_settings|land_queues}
actions:
  - type: starlark
    script: |
      load("landing.star", "STATES", "run_step", "settings", "with_landing")
      load("tasks.star", "change", "holder", "is_for", "is_mover", "owner_of", "running", "tasks", "why_busy")

      me = event.session_id  # empty for the human
      old = event.before or {}
      came_from, work = old.get("state"), old.get("landing")

      # Claiming

      def check_claim(task, session):
          """A worktree holds one task at a time, and work on a branch can go on only in a worktree."""
          if work and came_from in STATES and event.by != "human" and not is_mover(event, owner_of(old)):
              reject("task %s is finished: take another" % event.id)
          busy = why_busy(session, but=event.id)
          if busy:
              reject(busy, code="busy")
          if not work or session["worktree"] and session["project"] == task["project"]:
              return
          if work.get("step") or work.get("worktree") or (task.get("diffstat") or {}).get("files"):
              reject("task %s has work on a branch, so it needs an agent in a worktree of %s" % (event.id, task["project"]))
          change(task, {"landing": None, "branch": None, "commit": None, "diffstat": None})  # its branch is empty

      # Finishing and approving

      def divert(task):
          """Work that has not landed goes to review or to the queue, in place of done/. No session can move it on."""
          if me and came_from in STATES:
              reject("task %s is finished, and waits for %s" % (event.id, "the human to approve it" if came_from == "review" else "the queue"))
          needs_approval = me and (work.get("review") or settings(task["project"]).get("review"))
          if needs_approval or task["state"] == "review":
              state = "review"
          elif came_from == "checking":
              state = "checking"
          else:
              state = "queued"
          change(task, {"state": state, "returned": None, "landing": with_landing(task, unasked=bool(me) or None, resume=None, told=None)})

      def finish_unclaimed(task, session):
          """An agent may have done the work without a claim. Then it is in its worktree, outside any task."""
          if session and session["worktree"] and is_for(task, session["project"]) and not why_busy(session):
              fields = {"project": session["project"], "owner": me, "owner_id": session["shell_id"], "landing": {}}
              job = run_step("save", dict(task, state="queued", **fields), session["worktree"], unclaimed=True)
              change(task, dict(fields, state="queued", landing={"unasked": True, "step": "saving", "job": job}))

      def file_event():
          # Only the human moves a task straight into landing/, and only one that has work or is there already.
          if event.vfs_path.startswith("landing/") and (me or not work and came_from not in STATES):
              reject("a task gets into landing/ when it is moved to tasks/done/ with work in a worktree")

          if came_from == "proposed" and (me or event.vfs_path.startswith(("tasks/done/", "landing/queued/", "landing/review/"))) and not event.vfs_path.startswith("landing/proposed/"):
              reject("task %s has a pull request, and is done when that is merged" % event.id)

          if me and event.by != "human" and came_from == "failed" and (old.get("pr") or {}).get("state") == "closed" and not event.vfs_path.startswith("tasks/failed/"):
              reject("the pull request of task %s was closed, and only the human takes it up again: take another task" % event.id)

          # A new id would part a task from its branch.
          if event.event_type == "vfs-write" and event.vfs_from:
              renamed = tasks().get(event.vfs_from.split("/")[-1].removesuffix(".json")) or {}
              if renamed.get("landing"):
                  reject("task %s cannot change its id before its work has landed" % renamed["id"])

          # What the human does to any other task is of no concern here.
          task = tasks().get(event.id) if work or me or came_from in STATES else None
          if not task:
              return
          if me and holder(task) != holder(old) and is_mover(event, holder(task)):
              check_claim(task, running(holder(task)))
          elif work and task.get("state") in STATES + ("done",):
              divert(task)
          elif me and task.get("state") == "done" and came_from not in STATES + ("active", "done") and not task.get("landed"):
              finish_unclaimed(task, running(event.shell_id or me))
          elif task.get("state") == "queued":  # another rule sent it to review, and it has no work
              change(task, {"state": "done"})

      # Undoing

      def undone(new):
          """Undo changes records and not git, so of a task with work it can only take back the deletion."""
          if old.get("landed") and old["landed"] != new.get("landed"):
              reject("task %s has landed, which undo cannot take back: use git revert %s" % (event.id, old["landed"][:12]))
          if old and (work or new.get("landing")):
              reject("undo cannot take back a step of task %s in git: move the task instead" % event.id)
          if new.get("landing"):  # it was deleted, and what git was doing for it is over
              state = new["state"]
              if state in ("queued", "checking"):
                  state = "review" if me else "queued"
              change(new, {"state": state, "landing": with_landing(new, step=None, job=None, worktree=None)})

      if event.table != "tasks":
          reject("that is the landing queue's own record: change `land:` in the team file, and run rt up")
      elif event.event_type != "record-change":
          if not event.undo:
              file_event()
      elif event.undo and event.depth == 1:
          undone(event.after or {})
      elif event.after and event.after.get("state") == "done" and event.after.get("landing"):
          reject("task %s has work that has not landed: a rule finishes it with db.move, and not with an update" % event.id)
tests:
  - name: with review on, only the human approves
    agents: [{name: w, project: /shop, worktree: /w}, {name: other}]
    steps:
      - {event: command, as: ragtime, with: {command: land-settings, project: /shop, args: {review: true}}}
      - {event: command, as: w, with: {command: land-settings, args: {review: false}}, refused: only from the team file}
      - {write: tasks/active/a.json, as: w}
      - {event: job-exit, with: {job: {result: {branch: rt/task/a, base: b0}}}}
      - {move: tasks/active/a.json, to: landing/queued/, as: w, refused: when it is moved to tasks/done/}
      - {move: tasks/active/a.json, to: tasks/done/, as: w}
      - event: job-exit
        with: {job: {result: {branch: rt/task/a, base: b0, commit: c1, diffstat: {files: 1}}}}
        expect: {list: {landing/review: [a.json], tasks/done: []}, notices: [a waits for your review], jobs: []}
      - {move: landing/review/a.json, to: tasks/done/, as: w, refused: waits for the human}
      - {move: landing/review/a.json, to: landing/queued/, as: other, refused: when it is moved to tasks/done/}
      - {move: landing/review/a.json, to: tasks/active/, as: other, refused: is finished}
      - {move: landing/review/a.json, to: tasks/done/b.json, as: other, refused: cannot change its id}
      - {move: landing/review/a.json, to: tasks/inbox/, as: other}
      - {write: tasks/inbox/a.json, body: {project: /blog, landing: null, landed: c1, commit: c2}, as: other}
      - move: tasks/inbox/a.json
        to: tasks/done/
        as: other
        expect: {files: {landing/review/a.json: {project: /shop, commit: c1, landed: null}}}
      - {event: job-exit, with: {job: {result: {branch: rt/task/a, base: b0, commit: c1, diffstat: {files: 1}}}}}
      - {move: landing/review/a.json, to: tasks/done/, expect: {list: {landing/checking: [a.json], tasks/done: []}}}

  - name: a worktree holds one task at a time, and a task with work needs one
    agents: [{name: w, project: /shop, worktree: /w}, {name: twin, project: /shop, worktree: /w}, {name: plain, project: /shop}]
    steps:
      - {write: tasks/active/a.json, as: w}
      - {write: tasks/active/b.json, as: w, refused: holds task a}
      - {write: tasks/active/b.json, as: twin, refused: holds task a}
      - {event: command, with: {command: task-next}, as: w, refused: holds task a}
      - {event: command, with: {command: task-give, args: {id: a, session: plain}}, refused: needs an agent in a worktree}
