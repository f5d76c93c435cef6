# A claim lasts as long as its owner's process: there is no lease to run out.
name: builtin:task-requeue
doc: |
  If you exit, your tasks go back to `tasks/pending/`. `attempts` counts the tries that were lost; the third fails it.
priority: -150
match:
  - {event: agent-exit|agent-start}
  - {event: command, command: team-stop}
  - {event: record-change, table: tasks, vfs_from: tasks/active/*, vfs_path: tasks/pending/*}
  - {event: record-change, table: tasks, vfs_path: tasks/active/*, changed: owner|state}
actions:
  - type: starlark
    script: |
      TRIES = 3

      tasks = db.table("tasks")
      me = event.session_id

      def put_back(task, why=None):
          """Returns a task to pending/. With a reason, that costs it a try."""
          fields = {"state": "pending", "owner": None}
          if why:
              tried = task.get("attempts")
              fields["attempts"] = (tried if type(tried) == "int" else 0) + 1
              if fields["attempts"] >= TRIES:
                  fields.update(state="failed", failure="tried %d times; the last time, %s" % (fields["attempts"], why))
                  notify("task %s failed: %s. Move it to pending to try again" % (task["id"], fields["failure"]))
          tasks.update(task["id"], fields)

      if event.event_type == "record-change":
          if event.undo and event.after and event.after.get("state") == "active":
              owner = event.after.get("owner")
              if owner and (agents.get(owner) or {"state": "exited"})["state"] == "exited":
                  put_back(event.after)
          elif me and event.depth == 1 and event.cause in ("vfs-move", "vfs-write") and event.after and event.after.get("state") == "pending":
              # Dispatch would hand it straight back, so this too must end somewhere.
              if ((agents.get(me) or {}).get("team") or {}).get("dispatch"):
                  put_back(event.after, "%s gave it back" % me)

      elif event.event_type == "agent-exit":
          stopped = db.table("stopping").get(me)
          blameless = event.restart or stopped
          db.table("stopping").delete(me)
          held = tasks.query(where={"owner": me, "state": "active"})
          for task in held:
              put_back(task, None if blameless else "%s exited" % me + (" (%s)" % event.reason if event.reason else ""))
          if held and event.agent and not stopped:  # its conversation may be resumed
              db.table("lost_tasks").upsert(me, {"tasks": [task["id"] for task in held]})

      elif event.event_type == "agent-start":
          lost = db.table("lost_tasks").get(me)
          if lost:
              db.table("lost_tasks").delete(me)
              agents.nudge(me, "While you were not running, these tasks went back to the queue, and you no longer hold them: %s. " %
                  ", ".join(lost["tasks"]) + "Do no more work on one unless you claim it or are given it again.")

      elif event.command == "team-stop":
          for name in event.args["sessions"]:
              db.table("stopping").upsert(name, {})
tests:
  - name: a dead owner's task returns, and fails the third time
    agents: [{name: w1}, {name: w2}, {name: w3}]
    steps:
      - {write: tasks/active/a.json, body: {}, as: w1}
      - event: agent-exit
        as: w1
        expect: {files: {tasks/pending/a.json: {owner: null, attempts: 1}}, notices: []}
      - {move: tasks/pending/a.json, to: tasks/active/a.json, as: w2}
      - {event: agent-exit, as: w2}
      - {move: tasks/pending/a.json, to: tasks/active/a.json, as: w3}
      - event: agent-exit
        as: w3
        with: {reason: killed}
        expect:
          files: {tasks/failed/a.json: {attempts: 3, failure: "tried 3 times; the last time, w3 exited (killed)"}}
          notices: [task a failed]
      - move: tasks/failed/a.json
        to: tasks/pending/a.json
        expect: {files: {tasks/pending/a.json: {attempts: null, failure: null}}}

  - name: a restart costs no try, and the resumed agent is told once
    agents: [{name: w1, agent: claude}]
    steps:
      - {write: tasks/active/a.json, body: {}, as: w1}
      - {write: tasks/active/mine.json, body: {}}
      - agents: [{name: w1, agent: claude, state: exited}]
        event: agent-exit
        as: w1
        with: {extra: {restart: true}}
        expect: {files: {tasks/pending/a.json: {attempts: null}}, list: {tasks/active: [mine.json]}}
      - agents: [{name: w1, agent: claude, state: starting}]
        event: agent-start
        as: w1
        expect: {nudges: [{to: w1, text: "no longer hold them: a."}]}
      - {event: agent-start, as: w1, expect: {nudges: []}}

  - name: stopping a team costs no try, and the next conversation hears nothing of it
    agents: [{name: w1, agent: claude}]
    steps:
      - {write: tasks/active/a.json, body: {}, as: w1}
      - {event: command, with: {command: team-stop, args: {sessions: [w1]}}}
      - event: agent-exit
        as: w1
        expect: {files: {tasks/pending/a.json: {attempts: null}}}
      - {event: agent-start, as: w1, expect: {nudges: []}}

  - name: giving a task back costs a try only under dispatch
    agents: [{name: w1}, {name: w2, state: working, team: {dispatch: true}}]
    steps:
      - {write: tasks/active/a.json, body: {}, as: w1}
      - move: tasks/active/a.json
        to: tasks/pending/a.json
        as: w1
        expect: {files: {tasks/pending/a.json: {attempts: null}}}
      - {move: tasks/pending/a.json, to: tasks/active/a.json, as: w2}
      - move: tasks/active/a.json
        to: tasks/pending/a.json
        as: w2
        expect: {files: {tasks/pending/a.json: {attempts: 1}}}
