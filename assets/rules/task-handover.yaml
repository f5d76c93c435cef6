# Among workers with `dispatch`, a task does not wait out a long usage limit while another worker is idle.
name: builtin:task-handover
priority: -390  # before dispatch, since work that is begun comes before new work
match:
  - {event: agent-limited|agent-idle|agent-exit}
  - {event: record-change, table: tasks, changed: kept_for, vfs_path: tasks/pending/*}
  - {event: record-change, table: tasks, changed: state, vfs_from: tasks/active/*}
actions:
  - type: starlark
    script: |
      load("tasks.star", "change", "claim", "held_by", "over_budget", "shorten", "tasks", "why_busy")

      LONG = time.duration("30m")
      SCREEN_LINES = 25

      # builtin:usage-limit does not tell a session that is listed here to go on.
      relieved = db.table("relieved")

      def is_worker(session):
          return (session["team"] or {}).get("dispatch")

      def is_free(session):
          id = session["shell_id"]
          return not (held_by(id, session["name"]) or why_busy(session) or over_budget(session) or db.table("closed_worktrees").get(id))

      def takers(limited):
          """Another CLI comes first: the same one may share the limit."""
          idle = [session for session in agents.list(state="idle", project=limited["project"]) if is_worker(session) and is_free(session)]
          return sorted(idle, key=lambda session: session["agent"] == limited["agent"])

      def account(task, limited):
          """What the next owner is told of the work so far. No hook has the words of a turn that is cut short, but the screen does."""
          id = limited["shell_id"]
          ended_a_turn = task["id"] in (db.table("reminders").get(id) or {}).get("turns", {})
          lines = [shorten(line.strip(), 160) for line in agents.capture(id).split("\n") if any([c.isalnum() for c in line.codepoints()])]
          return {"by": limited["name"], "said": limited["last_answer"] if ended_a_turn else "", "screen": "\n".join(lines[-SCREEN_LINES:]),
              "dir": "" if task.get("landing") else limited["cwd"]}

      def hand_over(task, limited):
          free = takers(limited)
          if not free:
              return
          heard = not db.table("messages").query(where={"session_id": limited["name"], "state": "pending", "task": task["id"], "from": "ragtime"}, limit=1)
          begun = task["state"] == "active" and heard and not task.get("landing", {}).get("step")
          if begun:
              tasks().update(task["id"], {"handed_over": account(task, limited)})
          for taker in free:
              if claim(task["id"], taker["shell_id"], by=limited["name"]):
                  continue  # a rule has refused it
              if begun:
                  relieved.upsert(limited["shell_id"], {})
                  agents.nudge(limited["shell_id"], "While a usage limit stopped you, task %s went to %s, with your work so far. " % (task["id"], taker["name"]) +
                      "It is no longer yours: do no more work on it.", now=True, cause=("tasks", task["id"]))
              return
          change(tasks().get(task["id"]), {"handed_over": task.get("handed_over")})

      if event.event_type in ("agent-idle", "agent-exit"):
          relieved.delete(event.shell_id or event.session_id)
      for limited in agents.list(state="limited"):
          if is_worker(limited) and limited["limited_for"] > LONG:
              returned = tasks().query(where={"state": "pending", "kept_for": limited["name"], "waiting_on": None})
              for task in held_by(limited["shell_id"], limited["name"]) + returned:
                  hand_over(task, limited)
tests:
  - name: the task goes to an idle worker with all that is known, and the first is told in place of being set going
    agents: [{name: w1, team: {dispatch: true}}, {name: w2, state: working, team: {dispatch: true}}]
    steps:
      - {write: tasks/pending/a.json, body: {notes: the cart is done}}
      - {event: nudge-delivered, as: w1}
      - {event: stop, as: w1}
      - agents: [{name: w1, state: limited, limited_for: 31m, last_answer: Tax is next., screen: "● Now the rates\n────\n"}]
        event: agent-limited
        as: w1
        expect: {files: {tasks/active/a.json: {owner: w1}}}
      - {write: tasks/pending/new.json}
      - agents: [{name: w2, state: idle}]
        event: agent-idle
        as: w2
        expect:
          files: {tasks/active/a.json: {owner: w2, attempts: null}}
          list: {ready: [new.json]}
          nudges:
            - {to: w2, text: "the cart is done\nIts last answer:\n> Tax is next.\nThe end of its screen:\n> ● Now the rates\nWhen"}
            - {to: w1, text: task a went to w2, now: true}
      - {event: limit-over, as: w1, expect: {nudges: []}}

  - name: a short limit is waited out, and so is one whose end is not known
    agents: [{name: w1, team: {dispatch: true}}, {name: w2, team: {dispatch: true}}]
    steps:
      - {write: tasks/pending/a.json}
      - {agents: [{name: w1, state: limited}], event: agent-idle, as: w2, expect: {files: {tasks/active/a.json: {owner: w1}}}}
      - {agents: [{name: w1, limited_for: 30m}], event: agent-limited, as: w1, expect: {files: {tasks/active/a.json: {owner: w1}}}}
      - {event: limit-over, as: w1, expect: {nudges: [{to: w1, text: Go on}]}}

  - name: a task that is kept for a limited worker goes too
    agents: [{name: w1, team: {dispatch: true}}]
    steps:
      - {write: tasks/pending/a.json}
      - {agents: [{name: w1, state: exited}], event: agent-exit, as: w1, with: {restart: true}}
      - agents: [{name: w1, state: limited, limited_for: 5h}, {name: w2, team: {dispatch: true}}]
        event: agent-idle
        as: w2
        expect: {files: {tasks/active/a.json: {owner: w2, attempts: null, handed_over: null}}}

  - name: only workers of one project take part, and another CLI comes first
    agents:
      - {name: lead, project: /shop, team: {member: lead}}
      - {name: w1, project: /shop, team: {dispatch: true}}
      - {name: far, project: /blog, agent: codex, team: {dispatch: true}}
      - {name: w2, project: /shop, team: {dispatch: true}}
      - {name: w3, project: /shop, agent: codex, team: {dispatch: true}}
    steps:
      - {write: tasks/active/own.json, as: lead}
      - {write: tasks/pending/a.json, body: {project: /shop}}
      - agents: [{name: lead, state: limited, limited_for: 5h}, {name: w1, state: limited, limited_for: 5h}]
        event: agent-limited
        as: w1
        expect: {files: {tasks/active/own.json: {owner: lead}, tasks/active/a.json: {owner: w3}}}
