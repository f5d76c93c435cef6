# Keeps a task's work on its own branch. The task is checked out in its owner's worktree, and saved when it
# leaves. Git takes one step at a time for a task, and the end of each looks again at where the task should be.
#
# In a task's `landing`:
#
#   step, job   "starting" or "saving", and the job that does it
#   worktree    where its branch is checked out
#   base        the commit that its work is counted from
#   began, tip  what it first started from, and where the target was when it was last saved
#   others      the commits in it that are not its author's; found is what it undoes or has left behind
#   subject     that of its author's first commit, and words the rest of their messages; title is from rt land
#   unasked     an agent has finished it, and the human has not approved it
#   approvals   the settings review and hold as they were when it was last saved
#   told        the commit whose wait in review the human has been told of
#   resume      it is in review only because it is held; unsettled, for want of settings that count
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
  - {event: command, command: team-changed|land-settings}
actions:
  - type: starlark
    script: |
      load("landing.star", "STATES", "finish", "run_step", "save", "send_back", "settings", "tail", "with_landing")
      load("tasks.star", "change", "holder", "is_mover", "named", "owner_of", "put_back", "running", "shorten", "tasks", "with_pointer")

      # Dispatch gives no new work to a session that is listed here.
      closed = db.table("closed_worktrees")

      # Beginning a step

      def start(task, session):
          fields = {"project": session["project"], "landing": with_landing(task)}
          if not task.get("landing"):  # what is left from an earlier time that it was done
              fields.update(branch=None, commit=None, diffstat=None, landed=None, landed_on=None, flaky=None, unchecked=None, pr=None)
          job = run_step("start", dict(task, **fields), session["worktree"], session=session["shell_id"])
          again = (event.before or {}).get("landed") or task.get("landed") or fields["landing"].get("again")
          change(task, dict(fields, landing=with_landing(task, step="starting", job=job, again=bool(again) or None)))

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
                  run_step("save", old, old["landing"]["worktree"])
              if old.get("landing") and event.session_id:
                  notify("%s has deleted %s. Its work has not landed, and is kept on %s" % (event.session_id, named(old), old.get("branch") or "its branch"))
              return

          # A task that has just been finished is saved even if it is in no worktree: its owner may have gone on
          # with it while it was blocked, or the human may have committed on its branch.
          work = task.get("landing")
          if work and task.get("state") in STATES and old.get("state") not in STATES + ("proposed",) and not work.get("step"):
              mover = event.session_id and agents.get(event.shell_id or event.session_id)
              at_hand = mover and mover["project"] == task["project"] and mover["worktree"]
              save(task, work.get("worktree") or at_hand or None, unclaimed=bool(at_hand) and not is_mover(event, owner_of(task)))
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
              notify(with_pointer("%s is blocked: %s" % (named(task), why), task), cause=("tasks", task["id"]), as_long_as={"state": "blocked"})
              return
          put_back(task, state=task["landing"].get("back_to", "pending"), delay="%s could not start it: %s" % (task["owner"], why))
          closed.upsert(who, {"project": task["project"]})
          notify("%s can start no task: %s. When that is mended, run `rt up` or give it a task" % (task["owner"], why), session=task["owner"],
              cause=("closed_worktrees", who), as_long_as={"project": task["project"]})

      def started(task, job, result):
          closed.delete(job["data"]["session"])
          change(task, {"branch": result["branch"], "landing": with_landing(task, step=None, job=None, back_to=None,
              worktree=job["data"]["worktree"], target=result.get("target"), base=result["base"], began=result.get("began"),
              conflicts=result.get("conflicts"))})

      def store(task, job, result):
          """Keeps what a save has found, and returns the task as it is then."""
          fields = {field: result.get(field) for field in ("base", "tip", "others", "found", "subject", "words")} if result else {}
          fields.update({field: result[field] for field in ("target", "outside") if result.get(field)})
          if task.get("state") in STATES:
              fields["log"] = None  # that of its last try
          if result:
              change(task, {"branch": result["branch"], "commit": result["commit"], "diffstat": result["diffstat"]})
          return tasks().update(task["id"], {"landing": with_landing(task, step=None, job=None, worktree=None, asked=None, conflicts=None, **fields)})

      def hold_or_go_on(task, held):
          """Held work waits in review. What went there only for that goes on when nothing holds it, unless the settings ask for a review."""
          work, land = task["landing"], settings(task["project"])
          unsettled = work.get("unasked") and land.get("problem")  # they may yet ask for one
          held = held + work.get("risks", []) + ([unsettled] if unsettled else [])
          if "failed_rule" in event.extra:  # it may be one that would have held it
              held.append("the rule %s failed on it: %s" % (event.extra["failed_rule"], event.extra["failed_with"]))
          resume = task["state"] != "review" or work.get("resume")
          needs_approval = work.get("unasked") and (work.get("review") or land.get("review"))
          state = "review" if held or needs_approval or not resume else "queued"
          news = state == "review" and (work.get("told") != task["commit"] or held != task.get("held", []))
          change(task, {"state": state, "held": held or None, "landing": with_landing(task,
              risks=None, unsettled=bool(unsettled) or None, resume=bool(held and resume) or None, told=task["commit"] if state == "review" else None)})
          if news:
              why = "is held: " + shorten("; ".join(held), 600) if held else "waits for your review"
              notify("%s %s. Read it with `rt review %s`" % (named(task), why, task["id"]),
                  cause=("tasks", task["id"]), as_long_as={"state": "review", "commit": task["commit"]})

      def saved(task, job, result):
          """A finished task now goes back if its work cannot land, is done if it has none, and else waits its turn."""
          if job["data"].get("unclaimed") and result and not result["commit"] and task.get("state") in STATES:
              finish(task)
              return
          problem = result.get("problem") if result else "It could not be saved: " + tail(job["output"], 3)
          task = store(task, job, result)
          if task.get("state") not in STATES:
              if problem and not result.get("markers"):
                  notify(with_pointer("%s: %s" % (named(task), problem), task))
              elif result.get("found"):  # its next worktree will not know
                  notify(with_pointer("%s: %s" % (named(task), shorten("; ".join(result["found"]), 600)), task))
          elif problem:
              send_back(task, "work", problem, "its work could not land as it was")
          elif not result["diffstat"]["files"] and not result.get("held") and "pr" not in task:
              finish(task)
          else:
              hold_or_go_on(task, result.get("held") or [])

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
          if work["step"] == "saving" and task.get("state") in STATES and not job["data"].get("finished") and job["outcome"] == "ok" and not result.get("problem"):
              save(store(task, job, result))  # it was finished meanwhile, and so has not been judged as that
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
      elif event.command == "land-settings":
          for task in [] if settings(event.project).get("problem") else tasks().query(where={"project": event.project, "state": "review"}):
              if (task.get("landing") or {}).get("unsettled") and not task["landing"].get("step"):
                  save(task, pinned=True)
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
