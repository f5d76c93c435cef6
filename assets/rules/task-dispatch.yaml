# Picks the next task, for `rt task next` and for idle agents whose team entry says `dispatch: true`.
name: builtin:task-dispatch
doc: |
  In a team with dispatch you need not look for work: end your turn, and the next ready task comes as a message.
priority: -400  # once the other rules have settled what is ready
match:
  - {event: agent-idle|agent-exit}  # with a team gone, tasks that have no project may be free
  - {event: command, command: task-next|team-changed}
  # Not waiting_on: one pass, when the need is done, serves all the tasks that it frees.
  - {event: record-change, table: tasks, changed: state|needs|project, vfs_path: tasks/pending/*|tasks/done/*}
  # An agent has let go of a task.
  - {event: record-change, table: tasks, changed: state, vfs_from: tasks/active/*}
  - {event: record-change, table: tasks, changed: owner, vfs_path: tasks/active/*}
actions:
  - type: starlark
    script: |
      asked = event.event_type == "command" and event.command == "task-next"
      idle = [] if asked else agents.list(state="idle")
      idle = [session for session in idle if session["team"] and session["team"]["dispatch"]]
      if not asked and not idle:
          return
      tasks = db.table("tasks")

      def best(projects):
          """The ready task of highest priority, and of those the oldest. Each query reads one record."""
          ready = {"state": "pending", "waiting_on": None, "project": projects}
          oldest = tasks.query(where=ready, limit=1)
          if not oldest:
              return None
          its_level = str(oldest[0].get("priority")).lower()
          for level in ("critical", "high", "normal"):
              if level == its_level or level == "normal" and its_level != "low":
                  break
              names = [level, level.title(), level.upper()] + ([None] if level == "normal" else [])
              found = tasks.query(where=dict(ready, priority=names), limit=1)
              if found:
                  return found[0]
          return oldest[0]

      def next_for(project):
          name = project.split("/")[-1]  # a task may give that, or the root
          task = best([project, name, None])
          if not task or not project or task.get("project") == project:
              return task
          teams = set([session["project"] for session in agents.list() if session["team"]])
          if len(teams) <= 1:
              return task
          # What could be meant for either of two teams goes to neither.
          namesakes = [root for root in teams if root != project and root.split("/")[-1] == name]
          return best([project] if namesakes else [project, name])

      def claim(task, owner):
          return tasks.update(task["id"], {"state": "active", "owner": owner or None})

      def wants_work(session):
          budget = session["team"]["budget_usd"]
          if budget and (session["cost_usd"] or 0) >= budget:
              return False
          return not tasks.query(where={"owner": session["name"], "state": "active"}, limit=1)

      if asked:
          task = next_for(event.project)
          response.answer(task and claim(task, event.session_id))
      else:
          drained = set()
          for session in idle:
              if session["project"] not in drained and wants_work(session):
                  task = next_for(session["project"])
                  if task:
                      claim(task, session["name"])
                  else:
                      drained.add(session["project"])
tests:
  - name: the next task goes by priority, then age
    agents: [{name: w1, state: shell}]
    steps:
      - {write: tasks/pending/z-low.json, body: {priority: low}}
      - {write: tasks/pending/y-plain.json, body: {}}
      - {write: tasks/pending/x-normal.json, body: {priority: normal}}
      - {write: tasks/pending/w-high.json, body: {priority: High}}
      - {write: tasks/pending/v-waits.json, body: {priority: critical, needs: [z-low]}}
      - {write: tasks/pending/u-critical.json, body: {priority: critical}}
      - {write: tasks/pending/t-odd.json, body: {priority: 7}}
      - {event: command, with: {command: task-next}, as: w1, expect: {answer: {id: u-critical, owner: w1, state: active}}}
      - {event: command, with: {command: task-next}, as: w1, expect: {answer: {id: w-high}}}
      - {event: command, with: {command: task-next}, as: w1, expect: {answer: {id: y-plain}}}
      - {event: command, with: {command: task-next}, as: w1, expect: {answer: {id: x-normal}}}
      - {event: command, with: {command: task-next}, as: w1, expect: {answer: {id: z-low}}}
      - {event: command, with: {command: task-next}, expect: {answer: {id: t-odd, owner: null}}}

  - name: an idle agent gets one task at a time, as soon as it is ready
    agents:
      - {name: lead, team: {member: lead}}
      - {name: w1, team: {dispatch: true}}
      - {name: w2, state: working, team: {dispatch: true}}
    steps:
      - write: tasks/pending/a.json
        body: {}
        expect: {files: {tasks/active/a.json: {owner: w1}}}
      - write: tasks/pending/b.json
        body: {}
        expect: {list: {ready: [b.json]}}
      - agents: [{name: w2, state: idle, team: {dispatch: true}}]
        event: agent-idle
        as: w2
        expect: {files: {tasks/active/b.json: {owner: w2}}}

  - name: an idle agent gets another task, however it loses the one that it holds
    agents: [{name: w1, team: {dispatch: true}}, {name: other}]
    steps:
      - write: tasks/pending/a.json
      - write: tasks/pending/b.json
      - write: tasks/pending/c.json
      - write: tasks/pending/d.json
      - {delete: tasks/active/a.json, expect: {files: {tasks/active/b.json: {owner: w1}}}}
      - {move: tasks/active/b.json, to: tasks/blocked/, expect: {files: {tasks/active/c.json: {owner: w1}}}}
      - {write: tasks/active/c.json, body: {owner: other}, expect: {files: {tasks/active/d.json: {owner: w1}}}}

  - name: a task that waits is not handed out
    agents: [{name: w1, team: {dispatch: true}}]
    steps:
      - {write: tasks/inbox/a.json, body: {}}
      - write: tasks/pending/b.json
        body: {needs: [a]}
        expect: {list: {tasks/active: []}, nudges: []}
      - move: tasks/inbox/a.json
        to: tasks/done/a.json
        expect: {files: {tasks/active/b.json: {owner: w1}}}

  - name: two teams never get each other's tasks
    agents:
      - {name: s1, project: /shop, team: {dispatch: true}}
      - {name: b1, project: /blog, team: {dispatch: true}}
    steps:
      - {write: tasks/pending/anyone.json, body: {}}
      - {write: tasks/pending/post.json, body: {project: blog}}
      - write: tasks/pending/feed.json
        body: {project: /blog}
        expect: {list: {ready: [anyone.json, feed.json]}, files: {tasks/active/post.json: {owner: b1}}}
      - agents: [{name: b1, state: exited}]
        event: agent-exit
        as: b1
        expect: {files: {tasks/active/anyone.json: {owner: s1}}}

  - name: a name that two teams share is neither's
    agents:
      - {name: a, project: /acme/api, team: {dispatch: true}}
      - {name: b, project: /beta/api, team: {dispatch: true}}
    steps:
      - {write: tasks/pending/x.json, body: {project: api}, expect: {list: {ready: [x.json]}}}
