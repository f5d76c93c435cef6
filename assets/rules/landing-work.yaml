# Keeps a task's work on its own branch. The task is checked out in its owner's worktree, and saved when it
# leaves. Git takes one step at a time for a task, and the end of each looks again at where the task should be.
#
# In a task's `landing`:
#
#   step, job   "starting" or "saving", and the job that does it
#   worktree    where its branch is checked out
#   base        the commit that its work is counted from
#   conflicts   the files that were marked when it was checked out
#   asked       its owner claimed it itself, and so may need no brief
#   back_to     where it goes if that claim is undone, unless to pending/
name: builtin:landing-work
priority: -250
match:
  - {event: record-change, table: tasks, changed: owner_id|landing}
  - {event: record-change, table: tasks, changed: state, vfs_path: tasks/active/*|landing/review/*|landing/queued/*}
  - {event: record-change, table: tasks, changed: state, vfs_from: tasks/active/*}
  - {event: job-exit, queue: worktree/**}
  - {event: command, command: team-changed}
actions:
  - type: starlark
    script: |
      load("landing.star", "STATES", "finish", "send_back", "settings", "tail", "target_of", "with_landing")
      load("tasks.star", "change", "holder", "is_mover", "owner_of", "put_back", "running", "shorten", "tasks")

      # Dispatch gives no new work to a session that is listed here.
      closed = db.table("closed_worktrees")

      # Beginning a step

      def run(verb, task, worktree, **more):
          land = settings(task["project"])
          return jobs.run(["rt:land-" + verb, task["id"]], queue="worktree" + (worktree or task["project"]), data=dict(more,
              id=task["id"], project=task["project"], folder=land.get("folder"), worktree=worktree, target=target_of(task, land),
              base=task["landing"].get("base"), commit=task.get("commit"), returned="returned" in task, finished=task.get("state") in STATES))

      def start(task, session):
          fields = {"project": session["project"], "landing": with_landing(task)}
          if not task.get("landing"):  # what is left from an earlier time that it was done
              fields.update(branch=None, commit=None, diffstat=None, landed=None, landed_on=None, flaky=None)
          job = run("start", dict(task, **fields), session["worktree"], session=session["shell_id"])
          change(task, dict(fields, landing=with_landing(task, step="starting", job=job)))

      def save(task, worktree):
          change(task, {"landing": with_landing(task, step="saving", job=run("save", task, worktree))})

      def follow(task):
          """Saves the task from a worktree that is not its owner's, or else starts it in the one that is."""
          work = task.get("landing") or {}
          session = running(holder(task))
          wanted = session and session["worktree"]
          if work.get("step"):
              return
          if work.get("worktree") and work["worktree"] != wanted:
              save(task, work["worktree"])
          elif wanted and not work.get("worktree"):
              start(task, session)

      def changed(old, task):
          if not task:  # deleted, but its work is kept
              if (old.get("landing") or {}).get("worktree"):
                  run("save", old, old["landing"]["worktree"])
              return

          # A task that has just been finished is saved even if it is in no worktree: its owner may have gone on
          # with it while it was blocked, or the human may have committed on its branch.
          work = task.get("landing")
          if work and task.get("state") in STATES and old.get("state") not in STATES and not work.get("step"):
              mover = is_mover(event, owner_of(task)) and agents.get(owner_of(task))
              save(task, work.get("worktree") or mover and mover["worktree"] or None)
              return
          follow(task)

          # A claim that waits for git is no longer this event when it ends, so note now how it was made.
          task = tasks().get(event.id)
          if holder(task) not in (None, holder(old)) and (task.get("landing") or {}).get("step"):
              asked = event.depth == 1 and not event.by and is_mover(event, holder(task))
              back_to = old.get("state") if old.get("state") in ("inbox", "blocked") else None
              change(task, {"landing": with_landing(task, asked=asked or None, back_to=back_to)})

      # What a step's end means

      def refused(task, job, result):
          """Undoes the claim."""
          who, why = job["data"]["session"], shorten(result.get("refused") or tail(job["output"], 3), 400)
          change(task, {"landing": with_landing(task, step=None, job=None) if task["landing"].get("base") else None})
          if holder(task) != who:
              return
          if result.get("any_worktree"):
              put_back(task, state="blocked", delay=why)
              notify("task %s is blocked: %s" % (task["id"], why), cause=("tasks", task["id"]), as_long_as={"state": "blocked"})
              return
          put_back(task, state=task["landing"].get("back_to", "pending"), delay="%s could not start it: %s" % (task["owner"], why))
          closed.upsert(who, {"project": task["project"]})
          notify("%s can start no task: %s. When that is mended, run rt up or give it one" % (task["owner"], why), session=task["owner"],
              cause=("closed_worktrees", who), as_long_as={"project": task["project"]})

      def started(task, job, result):
          closed.delete(job["data"]["session"])
          change(task, {"branch": result["branch"], "landing": with_landing(task, step=None, job=None, back_to=None,
              worktree=job["data"]["worktree"], target=job["data"]["target"], base=result["base"], conflicts=result.get("conflicts"))})

      def saved(task, job, result):
          """A finished task now goes back if its work cannot land, is done if it has none, and else waits its turn."""
          problem = result.get("problem") if result else "It could not be saved: " + tail(job["output"], 3)
          work = with_landing(task, step=None, job=None, worktree=None, asked=None, conflicts=None, target=job["data"]["target"])
          if result:
              change(task, {"branch": result["branch"], "commit": result["commit"], "diffstat": result["diffstat"]})
              work["base"] = result["base"]
          if task.get("state") in STATES:
              work.pop("log", None)  # that of its last try
          task = tasks().update(task["id"], {"landing": work})
          if task.get("state") not in STATES:
              if problem and not result.get("markers"):
                  notify("task %s: %s" % (task["id"], problem))
          elif problem:
              send_back(task, "work", problem, "its work could not land as it was")
          elif not result["diffstat"]["files"]:
              finish(task)
          elif task["state"] == "review":
              notify("task %s waits for your review: `rt land %s` approves it" % (task["id"], task["id"]),
                  cause=("tasks", task["id"]), as_long_as={"state": "review"})

      def ended(job):
          result = job.get("result") or {}
          for note in result.get("notes") or []:
              notify(note)
          session = running(job["data"].get("session"))
          if result.get("kept_on") and session and session["agent"]:
              agents.nudge(session["shell_id"], "The edits that you made while you held no task are now on the branch %s, " % result["kept_on"] +
                  "and not in your worktree. If any belong to task %s, copy them from there." % job["data"]["id"], now=True)
          task = tasks().get(job["data"]["id"]) or {}
          work = task.get("landing") or {}
          if work.get("job") != job["id"]:
              return
          if job["outcome"] == "lost":  # each step can be taken twice
              again = jobs.run(job["command"], queue=job["queue"], data=job["data"])
              change(task, {"landing": with_landing(task, job=again)})
              return
          if work["step"] == "saving":
              saved(task, job, result)
          elif "base" in result:
              started(task, job, result)
          else:
              refused(task, job, result)
          task = tasks().get(task["id"])
          if task.get("state") in STATES and not task.get("landing"):  # finished before it could start
              finish(task)
          else:
              follow(task)

      if event.event_type == "job-exit":
          ended(event.job)
      elif event.event_type == "record-change":
          changed(event.before or {}, tasks().get(event.id))
      else:
          for session in closed.query(where={"project": event.project}):
              closed.delete(session["id"])
tests:
  - name: the brief waits for the branch, and the work is saved when its owner dies
    agents: [{name: w1, project: /shop, worktree: /w1, team: {dispatch: true}}]
    steps:
      - {write: tasks/pending/a.json, expect: {jobs: [land-start a], nudges: []}}
      - {event: job-exit, with: {job: {outcome: lost}}, expect: {jobs: [land-start a], nudges: []}}
      - event: job-exit
        with: {job: {result: {branch: rt/task/a, base: b0}}}
        expect: {nudges: [{to: w1, text: Task a is now yours}], files: {tasks/active/a.json: {branch: rt/task/a, project: /shop}}}
      - agents: [{name: w1, state: exited}, {name: w2, project: /shop, worktree: /w2, team: {dispatch: true}}]
        event: agent-exit
        as: w1
        expect: {jobs: [land-save a], files: {tasks/active/a.json: {owner: w2}}, nudges: []}
      - event: job-exit
        with: {job: {result: {branch: rt/task/a, base: b0, commit: c1, diffstat: {files: 2}}}}
        expect: {jobs: [land-start a], nudges: []}
      - event: job-exit
        with: {job: {result: {branch: rt/task/a, base: b0}}}
        expect: {nudges: [{to: w2, text: "An earlier try's work, in 2 files, is in your worktree"}]}

  - name: an agent that claims after it has begun is told where its edits went
    agents: [{name: w, project: /shop, worktree: /w}]
    steps:
      - {write: tasks/active/a.json, as: w}
      - event: job-exit
        with: {job: {result: {branch: rt/task/a, base: b0, kept_on: rt/w}}}
        expect: {nudges: [{to: w, text: now on the branch rt/w, now: true}]}

  - name: a task that changed nothing is done at once
    agents: [{name: w, project: /shop, worktree: /w}]
    steps:
      - {write: tasks/active/a.json, as: w}
      - {event: job-exit, with: {job: {result: {branch: rt/task/a, base: b0}}}, expect: {nudges: []}}
      - {move: tasks/active/a.json, to: tasks/done/, as: w, expect: {list: {tasks/done: []}}}
      - event: job-exit
        with: {job: {result: {branch: rt/task/a, base: b0, commit: b0, diffstat: {files: 0}}}}
        expect: {files: {tasks/done/a.json: {landing: null, landed: null, diffstat: {files: 0}}}, jobs: []}

  - name: a worktree that cannot start a task gets no more, and costs none a try
    agents: [{name: w, project: /shop, worktree: /w, team: {dispatch: true}}]
    steps:
      - write: tasks/pending/a.json
      - event: job-exit
        with: {job: {result: {refused: it has edits in the submodule lib}}}
        expect: {jobs: [], notices: [w can start no task], files: {ready/a.json: {attempts: null, landing: null}}}
      - {event: command, with: {command: team-changed, project: /shop}, expect: {jobs: [land-start a]}}
