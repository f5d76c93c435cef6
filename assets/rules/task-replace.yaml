# The tree itself refuses a new body over a record that someone else changed last. This is what differs for tasks.
name: builtin:task-replace
doc: |
  To edit a task, read it and keep its `updated_at` in what you save. "File exists" means that a new task needs another
  id. A task can also be read and written as `ID.md`: front matter, a heading for `title`, and its `body`.
priority: -150
match: {event: vfs-write, table: tasks}
actions:
  - type: starlark
    script: |
      old = event.before
      if not old or event.undo:
          return
      body = json.decode(event.vfs_data)
      if "updated_at" in body and body.get("id", event.id) == event.id and not event.vfs_from:
          return  # an edit, by someone who has read the task

      state = old.get("state")
      if state == "active" and event.vfs_path.startswith("tasks/active/"):
          if not event.session_id:
              response.approve()  # the human may rewrite any task that is under way
      elif state not in ("inbox", "pending", "blocked") and not (state == "active" and old.get("owner", event.actor) == event.actor):
          reject("the id %s is taken by a task that is %s: choose another, or read that one and keep its updated_at" % (event.id, state), code="exists")
tests:
  - name: a new task replaces neither another writer's nor a finished one
    agents: [{name: w1}, {name: w2}]
    steps:
      - {write: tasks/pending/a.json, body: {title: First}, as: w1}
      - {write: tasks/pending/a.json, body: {title: Other}, as: w2, refused: w1 changed it last}
      - {write: tasks/pending/a.json, body: {title: Second}, as: w1}
      - {write: tasks/done/b.json, body: {title: Finished}}
      - {write: tasks/inbox/b.json, body: {title: Other}, refused: a task that is done}
      - {write: tasks/done/b.json, body: {title: Other}, refused: a task that is done}

  - name: a task under way is rewritten in place, by its owner or the human
    agents: [{name: w1}]
    steps:
      - {write: tasks/pending/a.json, body: {title: A}}
      - {move: tasks/pending/a.json, to: tasks/active/, as: w1}
      - {write: tasks/active/a.json, body: {title: B}}
      - {write: tasks/pending/a.json, body: {title: Other}, refused: a task that is active}
      - write: tasks/done/a.json
        body: {title: B, notes: finished}
        as: w1
        expect: {files: {tasks/done/a.json: {notes: finished}}}
