# A task that could be meant for either of two teams is handed to neither. This has it say so.
name: builtin:task-unclear
priority: -350
match:
  - {event: vfs-write|vfs-move, vfs_path: tasks/pending/*}
  - {event: agent-exit}
  - {event: command, command: team-changed}
actions:
  - type: starlark
    script: |
      load("tasks.star", "project_name", "tasks", "team_projects")

      WHY = "several teams are up, and it does not say whose it is: set its `project`"

      names = [project_name(root) for root in team_projects()]
      namesakes = [name for i, name in enumerate(names) if name in names[:i]]
      unclear = [None] + namesakes if len(names) > 1 else []

      for task in tasks().query(where={"state": "pending", "project": unclear, "delay": None}, limit=1000) if unclear else []:
          tasks().update(task["id"], {"delay": WHY})
      for task in tasks().query(where={"state": "pending", "delay": WHY}) if not event.id else []:
          if task.get("project") not in unclear:
              tasks().update(task["id"], {"delay": None})
tests:
  - name: it says why for as long as both teams are up
    agents: [{name: s, project: /shop, team: {member: s}}, {name: b, project: /blog, team: {member: b}}]
    steps:
      - {write: tasks/pending/a.json, expect: {files: {ready/a.json: does not say whose it is}}}
      - {write: tasks/pending/a.json, body: {project: shop}, expect: {files: {ready/a.json: {delay: null}}}}
      - write: tasks/pending/b.json
      - {agents: [{name: b, state: exited}], event: agent-exit, as: b, expect: {files: {ready/b.json: {delay: null}}}}
