# `cost_usd` is what a task's owners spent while they held it, as far as their CLIs report it.
name: builtin:task-cost
priority: -200
match:
  - {event: record-change, table: tasks, changed: state|owner_id, vfs_path: tasks/active/*}
  - {event: record-change, table: tasks, changed: state, vfs_from: tasks/active/*}
actions:
  - type: starlark
    script: |
      load("tasks.star", "change", "holder", "tasks")

      was, now = holder(event.before), holder(event.after)
      task = tasks().get(event.id) if was != now and not event.undo else None
      if not task:
          return

      def spent(who):
          return (agents.get(who) or {}).get("cost_usd") if who else None

      fields = {"cost_before": spent(now)}
      if spent(was) != None:
          earlier = task.get("cost_usd") if type(task.get("cost_usd")) in ("int", "float") else 0
          fields["cost_usd"] = int((earlier + max(0, spent(was) - event.before.get("cost_before", 0))) * 10000 + 0.5) / 10000
      change(task, fields)
tests:
  - name: each owner's share is added
    agents: [{name: w1, cost_usd: 1.1}, {name: w2}]
    steps:
      - {write: tasks/active/a.json, as: w1}
      - {agents: [{name: w1, cost_usd: 1.3}], move: tasks/active/a.json, to: tasks/pending/, as: w1}
      - {move: tasks/pending/a.json, to: tasks/active/, as: w2}
      - agents: [{name: w2, cost_usd: 0.5}]
        move: tasks/active/a.json
        to: tasks/done/
        as: w2
        expect: {files: {tasks/done/a.json: {cost_usd: 0.7, cost_before: null}}}
