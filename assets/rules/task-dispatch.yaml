# Picks the next task, for `rt task next` and for idle agents, and claims it as their own mv would.
name: builtin:task-dispatch
doc: |
  In a team with dispatch you need not look for work: end your turn, and the next ready task comes as a message.
priority: -400  # once the other rules have settled what is ready
match:
  - {event: agent-idle|agent-exit}  # with a team gone, tasks that have no project may be free
  - {event: command, command: task-next|team-changed}
  - {event: record-change, table: tasks, vfs_path: tasks/pending/*}
  - {event: record-change, table: tasks, changed: state, vfs_path: tasks/done/*}
  # An agent has let go of a task.
  - {event: record-change, table: tasks, changed: state, vfs_from: tasks/active/*}
  - {event: record-change, table: tasks, changed: owner, vfs_path: tasks/active/*}
actions:
  - type: starlark
    script: |
      load("tasks.star", "change", "claim", "held_by", "in_order", "is_for", "over_budget", "project_name", "projects_for", "running", "shorten", "tasks", "why_busy")

      READY = {"state": "pending", "waiting_on": None}
      LOOK = 50  # tasks that are passed over before those that were refused earlier are left out
      delays = {}

      def is_kept_from(name, task):
          """Whether the task waits for its author, who runs or is about to."""
          author = task.get("kept_for")
          if not author or author == name:
              return False
          session = running(author)
          return is_for(task, session["project"]) and not over_budget(session) if session else db.table("starting").get(author)

      def take(where, name, by):
          """Claims the first of the ready tasks that no rule refuses, and returns its id."""
          tried = set()
          for narrower, limit in (({}, 1), ({}, LOOK), ({"delay": None, "kept_for": None}, LOOK)):
              found = in_order(READY | narrower | where, limit)
              for task in found:
                  id = task["id"]
                  if id in tried or is_kept_from(name, task):
                      continue
                  tried.add(id)
                  refusal = claim(id, name, by=by)
                  if not refusal:
                      return id
                  delays[id] = "%s was refused it: %s" % (name, shorten(refusal["why"], 200))
                  if task.get("kept_for") == name:  # so that another may have it
                      tasks().update(id, {"kept_for": None})
              if len(found) < limit:
                  break
          return None

      def own(name, project):
          return {"kept_for": name, "project": [project, project_name(project), None]}

      def answer_request():
          me = event.session_id
          session = me and running(event.shell_id or me)
          if me and not session:
              reject("%s has exited, so it cannot claim a task" % me)
          busy = me and why_busy(session)
          if busy:
              reject(busy, code="busy")
          id = take(own(event.actor, event.project), event.actor, None) or take({"project": projects_for(event.project)}, event.actor, None)
          response.answer(id and tasks().get(id))

      def serve_the_idle(idle):
          """Any agent gets its own task back. One with `dispatch` then gets new work."""
          authors = [task["kept_for"] for task in tasks().query(where=dict(READY, kept_for=[session["name"] for session in idle]))]
          new_work = {}  # for each project
          for session in idle:
              name, project = session["name"], session["project"]
              wanted = [own(name, project)] if name in authors else []
              if (session["team"] or {}).get("dispatch"):
                  new_work[project] = new_work.get(project) or {"project": projects_for(project)}
                  if tasks().query(where=READY | new_work[project], limit=1) and not db.table("closed_worktrees").get(session["shell_id"]):
                      wanted.append(new_work[project])
              if wanted and not (over_budget(session) or held_by(session["shell_id"], name) or why_busy(session)):
                  for where in wanted:
                      if take(where, name, "dispatch"):
                          break

      # One pass, when a need is done, serves all the tasks that it frees. And `delay` is this rule's own doing.
      before, after = event.before or {}, event.after or {}
      if event.depth > 1 and all([before.get(field) == after.get(field) for field in ("state", "owner", "needs", "project", "kept_for", "landing")]):
          return

      if event.command == "task-next" and not event.depth:
          answer_request()
      else:
          idle = agents.list(state="idle")
          if idle and tasks().query(where=READY, limit=1):
              serve_the_idle(idle)

      # A task that was passed over says why.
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
        expect: {list: {ready: [anyone.json, feed.json]}, files: {tasks/active/post.json: {owner: b1}}}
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
