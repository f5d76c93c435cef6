# What a move to another directory does to a task's other fields.
name: builtin:task-moves
priority: -195  # after builtin:task-fields has put back what the rules keep
match: {event: vfs-write|vfs-move, table: tasks}
actions:
  - type: starlark
    script: |
      load("tasks.star", "change", "is_mover", "owner_of", "tasks")

      old = event.before
      task = old and not event.undo and tasks().get(event.id)
      if not task or task.get("state") == old.get("state"):
          return
      went_to = task.get("state")

      # Why it was held up, or failed, was about where it stood before.
      fields = {"delay": None, "failure": None, "held": None}

      # Only in pending/ does it wait for its author.
      if went_to != "pending":
          fields["kept_for"] = None

      # The human gives a failed task its tries anew.
      if old.get("state") == "failed" and (event.by or event.actor) == "human":
          fields["attempts"] = None

      # A session that claims a task which has landed does it afresh.
      if went_to == "active" and event.session_id and task.get("landed"):
          fields.update(landed=None, landed_on=None, commit=None, diffstat=None, flaky=None, unchecked=None)

      # With nothing to land, it is done at once, on the branch that its owner is on.
      if went_to == "done" and not task.get("landing"):
          fields["returned"] = None
          if is_mover(event, owner_of(old)):
              fields["branch"] = (agents.get(event.session_id) or {}).get("branch") or None

      change(task, fields)
tests:
  - name: a finished task names its owner's branch, and no longer says why it came back
    agents: [{name: w, branch: feature}]
    steps:
      - {write: tasks/active/a.json, as: w}
      - {move: tasks/active/a.json, to: tasks/done/, as: w}
      - {event: command, with: {command: task-return, args: {id: a, text: Again}}}
      - agents: [{name: w, branch: second}]
        move: tasks/active/a.json
        to: tasks/done/
        as: w
        expect: {files: {tasks/done/a.json: {branch: second, returned: null, kept_for: null}}}
