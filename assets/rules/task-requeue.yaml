# A claim lasts as long as its owner's process: there is no lease to run out.
name: builtin:task-requeue
doc: |
  If you exit, your tasks go back to `tasks/pending/`. `attempts` counts the tries that were lost; the third fails it.
priority: -150
match:
  - {event: agent-exit|agent-start}
  - {event: command, command: team-start|team-changed|team-stop|task-unclaim}
  - {event: record-change, table: tasks, vfs_from: tasks/active/*, vfs_path: tasks/pending/*}
  - {event: record-change, table: tasks, vfs_path: tasks/active/*, changed: owner|state}
actions:
  - type: starlark
    script: |
      load("tasks.star", "RAGTIME", "held_by", "holder", "put_back", "running", "tasks")

      me, my_id = event.session_id, event.shell_id or event.session_id
      starting, stopping, lost_tasks = db.table("starting"), db.table("stopping"), db.table("lost_tasks")

      def exited():
          """A session's tasks go back. That costs a try, unless `rt down` or a restart ended it."""
          stopped = stopping.get(me)
          stopping.delete(me)
          held = held_by(event.shell_id, me)
          session = agents.get(my_id) or {}
          if not event.restart and not stopped:
              for task in tasks().query(where={"state": "pending", "kept_for": me}):
                  tasks().update(task["id"], {"kept_for": None})
              for task in held:
                  put_back(task, "%s exited" % me + (" (%s)" % event.reason if event.reason else ""))
          elif session.get("team") or session.get("worktree"):  # it is expected back
              for task in held:
                  put_back(task, kept_for=me)
          else:
              for task in held:
                  put_back(task)
          if held and event.agent and not stopped:  # its conversation may be resumed
              lost_tasks.upsert(my_id, {"tasks": [task["id"] for task in held]})

      def started():
          """A resumed conversation hears which tasks it no longer holds."""
          lost = (lost_tasks.get(my_id) or {}).get("tasks", [])
          lost_tasks.delete(my_id)
          lost = [id for id in lost if (tasks().get(id) or {}).get("kept_for") != me]
          if lost:
              agents.nudge(my_id, "While you were not running, these tasks went back to the queue, and you no longer hold them: %s. " %
                  ", ".join(lost) + "Do no more work on one unless you claim it or are given it again.")

      def changed(task):
          if event.undo and holder(task) and not running(holder(task)):  # undo gives no task to a session that has gone
              put_back(task)
          elif task.get("state") == "pending" and event.depth == 1 and event.cause in ("vfs-move", "vfs-write") and not event.by:
              # Dispatch would hand it straight back, so this too must end somewhere.
              if me and ((agents.get(my_id) or {}).get("team") or {}).get("dispatch"):
                  put_back(task, "%s gave it back" % me)

      def unclaim(task):
          """Its claimant never learned that it had the task."""
          if task and task.get("state") == "active" and (holder(task) or "") == event.args["owner_id"]:
              put_back(task)
              response.answer(True)

      if event.event_type == "record-change":
          changed(event.after or {})
      elif event.event_type == "agent-exit":
          exited()
      elif event.event_type == "agent-start":
          started()
      elif event.command == "team-start":  # until it is up, no member is handed the task of one that has yet to start
          for name in event.args["sessions"]:
              starting.upsert(name, {"project": event.project})
      elif event.command == "team-changed":
          for member in starting.query(where={"project": event.project}):
              starting.delete(member["id"])
      elif event.command == "team-stop":
          for name in event.args["sessions"]:
              stopping.upsert(name, {})
      elif event.actor == RAGTIME:
          unclaim(tasks().get(event.args["id"]))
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

  - name: after a restart, each member of a team gets its own task back
    agents: [{name: w1, team: {dispatch: true}}, {name: w2, team: {dispatch: true}}]
    steps:
      - write: tasks/pending/a.json
      - write: tasks/pending/b.json
      - {agents: [{name: w1, state: exited}, {name: w2, state: exited}], event: agent-exit, as: w1, with: {restart: true}}
      - {event: agent-exit, as: w2, with: {restart: true}}
      - {move: tasks/pending/a.json, to: tasks/inbox/}
      - {event: command, with: {command: team-start, args: {sessions: [w1, w2]}}}
      - {agents: [{name: w1, state: idle}], event: agent-idle, as: w1, expect: {files: {ready/b.json: {kept_for: w2}}}}
      - {agents: [{name: w2, state: starting}], event: agent-start, as: w2, expect: {nudges: []}}
      - {event: command, with: {command: team-changed}, expect: {list: {ready: [b.json]}}}
      - {agents: [{name: w2, state: idle}], event: agent-idle, as: w2, expect: {files: {tasks/active/b.json: {owner: w2, kept_for: null}}}}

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
