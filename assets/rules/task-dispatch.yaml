# Picks the next task, for `rt task next` and for idle agents, and claims it as their own mv would.
name: builtin:task-dispatch
doc: |
  In a team with dispatch you need not look for work: end your turn, and the next ready task comes as a message.
priority: -400  # once the other rules have settled what is ready
match:
  - {event: agent-idle|agent-exit}  # with a team gone, tasks that have no project may be free
  - {event: command, command: task-next|team-start|team-changed}
  - {event: record-change, table: tasks, vfs_path: tasks/pending/*}
  - {event: record-change, table: tasks, changed: state, vfs_path: tasks/done/*}
  # An agent has let go of a task.
  - {event: record-change, table: tasks, changed: state, vfs_from: tasks/active/*}
  - {event: record-change, table: tasks, changed: owner, vfs_path: tasks/active/*}
actions:
  - type: starlark
    script: |
      load("tasks.star", "change", "claim", "held_by", "in_order", "is_for", "over_budget", "project_name", "running", "shorten", "tasks", "team_projects", "why_busy")

      READY = {"state": "pending", "waiting_on": None}
      LOOK = 50  # tasks that are passed over before those refused earlier are left out
      NO_PROJECT = "several teams are up, and it does not say whose it is: set its `project`"

      def differs(*fields):
          return any([(event.before or {}).get(field) != (event.after or {}).get(field) for field in fields])

      # One pass, when a need is done, serves all the tasks that it frees. And `delay` is this rule's own doing.
      if event.depth > 1 and not differs("state", "owner", "needs", "project", "kept_for", "landing"):
          return

      # While `rt up` starts a team, no member takes the task of one that has yet to start.
      starting = db.table("starting")
      if event.command == "team-start" and not event.depth:
          for name in event.args["sessions"]:
              starting.upsert(name, {"project": event.project})
          return
      if event.command == "team-changed" and not event.depth:
          for member in starting.query(where={"project": event.project}):
              starting.delete(member["id"])

      delays = {}

      def projects_for(project):
          """What a task's `project` may say. What could be meant for either of two teams goes to neither."""
          name, teams = project_name(project), team_projects()
          if len(teams) <= 1 or not project:
              return [project, name, None]
          return [project] if [root for root in teams if root != project and project_name(root) == name] else [project, name]

      def is_anothers(task, name):
          author = task.get("kept_for")
          if not author or author == name:
              return False
          session = running(author)
          return is_for(task, session["project"]) and not over_budget(session) if session else starting.get(author)

      def take(where, who, name, by):
          """Claims the first of the ready tasks that no rule refuses, and returns its id."""
          tried = set()
          for narrower, limit in (({}, 1), ({}, LOOK), ({"delay": None, "kept_for": None}, LOOK)):
              found = in_order(dict(READY, **dict(narrower, **where)), limit)
              for task in found:
                  id = task["id"]
                  if id in tried or is_anothers(task, name):
                      continue
                  tried.add(id)
                  refusal = claim(id, who, by=by)
                  if not refusal:
                      return id
                  delays[id] = "%s was refused it: %s" % (name, shorten(refusal["why"], 200))
                  if task.get("kept_for") == name:
                      tasks().update(id, {"kept_for": None})
              if len(found) < limit:
                  break
          return None

      def serve(who, name, project, by, new_work=True):
          """A session's own task comes before new work."""
          id = take({"kept_for": name, "project": [project, project_name(project), None]}, who, name, by)
          return id or new_work and take({"project": projects_for(project)}, who, name, by)

      if event.command == "task-next" and not event.depth:
          me = event.session_id
          session = me and running(event.shell_id or me)
          if me and not session:
              reject("%s has exited, so it cannot claim a task" % me)
          if me and why_busy(session):
              reject(why_busy(session), code="busy")
          id = serve(event.actor, event.actor, event.project, None)
          response.answer(tasks().get(id) if id else None)
      elif tasks().query(where=READY, limit=1):
          for session in agents.list(state="idle"):
              id, name = session["shell_id"], session["name"]
              if not over_budget(session) and not held_by(id, name) and not why_busy(session):
                  new_work = (session["team"] or {}).get("dispatch") and not db.table("closed_worktrees").get(id)
                  serve(id, name, session["project"], "dispatch", new_work)

      def explain_unclear():
          names = [project_name(root) for root in team_projects()]
          unclear = [None] + [name for name in set(names) if len([other for other in names if other == name]) > 1]
          if len(names) > 1:
              delays.update({task["id"]: NO_PROJECT for task in tasks().query(where={"state": "pending", "project": unclear, "delay": None}, limit=LOOK)})
          elif not event.depth:
              for task in tasks().query(where={"state": "pending", "delay": NO_PROJECT}):
                  delays.setdefault(task["id"], None)

      # A task that is passed over says why.
      if not event.depth and event.command != "task-next" or event.vfs_path.startswith("tasks/pending/") and not str((event.after or {}).get("project")).startswith("/"):
          explain_unclear()
      for id, delay in delays.items():
          task = tasks().get(id)
          if task and task.get("state") == "pending":
              change(task, {"delay": delay})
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
      - {write: tasks/pending/t-seven.json, body: {priority: 7}}
      - {write: tasks/pending/s-one.json, body: {priority: 1}}
      - {event: command, with: {command: task-next}, as: w1, expect: {answer: {id: u-critical, owner: w1, state: active}}}
      - {event: command, with: {command: task-next}, as: w1, expect: {answer: {id: w-high}}}
      - {event: command, with: {command: task-next}, as: w1, expect: {answer: {id: s-one}}}
      - {event: command, with: {command: task-next}, as: w1, expect: {answer: {id: y-plain}}}
      - {event: command, with: {command: task-next}, as: w1, expect: {answer: {id: x-normal}}}
      - {event: command, with: {command: task-next}, as: w1, expect: {answer: {id: z-low}}}
      - {event: command, with: {command: task-next}, expect: {answer: {id: t-seven, owner: null}}}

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
        expect:
          list: {ready: [anyone.json, feed.json]}
          files: {tasks/active/post.json: {owner: b1}, ready/anyone.json: does not say whose it is}
      - agents: [{name: b1, state: exited}]
        event: agent-exit
        as: b1
        expect: {files: {tasks/active/anyone.json: {owner: s1, delay: null}}}

  - name: a name that two teams share is neither's
    agents:
      - {name: a, project: /acme/api, team: {dispatch: true}}
      - {name: b, project: /beta/api, team: {dispatch: true}}
    steps:
      - {write: tasks/pending/x.json, body: {project: api}, expect: {files: {ready/x.json: does not say whose it is}}}
