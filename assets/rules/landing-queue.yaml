# The merge queue. Each target has its own record in land_queues, and one job at a time:
#
#   merge   puts a batch on the target's tip, one commit for each task
#   check   runs the check on the last of them
#   move    moves the target there, if it is still at that tip
#   clear   removes the worktree of merge and check, so that the next merge makes a new one
#   wait    ends when what is in the way has changed
#
# A project's targets take turns at merge and check, which share a worktree. One that waits holds up no other.
#
# The tasks of a red batch are `suspects`. The first half of them is checked, and lands if it is green, until one is
# left. That one is checked once more, and then the bare target, before it is blamed. If the target fails too, the cause
# may be what setup or an earlier check left, so the worktree is `renewed` and all that is done again. If it still
# fails, it is `red`: each task is tried alone, once, in case it mends it.
name: builtin:landing-queue
priority: -260  # after builtin:landing-work has begun to save
match:
  - {event: record-change, table: tasks, changed: state|landing, vfs_path: landing/*/*}
  - {event: record-change, table: tasks, changed: state, vfs_from: landing/*/*}
  - {event: job-exit, queue: landing/**}
  - {event: command, command: land-settings}
actions:
  - type: starlark
    script: |
      load("landing.star", "finish", "send_back", "settings", "tail", "target_of", "with_landing")
      load("tasks.star", "change", "in_order", "shorten", "some", "tasks")

      BATCH = 64
      REMERGES = 3  # times that a batch takes in what was finished while it was merged
      IN_WORKTREE = ("merge", "check", "clear")

      subject = event.before if (event.before or {}).get("landing") else event.after
      if event.event_type == "record-change" and not (subject or {}).get("landing"):
          return
      project = subject["project"] if subject else event.job["data"]["project"] if event.job else event.project
      land, table = settings(project), db.table("land_queues")
      queues = {queue["target"]: queue for queue in table.query(where={"project": project})}
      stored = {target: json.encode(queue) for target, queue in queues.items()}

      def queue_of(target):
          if target not in queues:  # a branch's name cannot be an id, so they are numbered
              queues[target] = table.upsert(str(table.count() + 1), {"project": project, "target": target, "batch": [], "suspects": []})
          return queues[target]

      def begin(queue, step, timeout="30m", **data):
          data.update(project=project, folder=land.get("folder"), target=queue["target"])
          line = "landing" + project if step in IN_WORKTREE else "landing/" + queue["id"]
          queue.update(step=step, job=jobs.run(["rt:land-" + step, queue["target"]], queue=line, timeout=timeout, data=data))

      def entry(task):
          return {"id": task["id"], "commit": task["commit"]}

      def batch(queue):
          return [tasks().get(each["id"]) for each in queue["batch"]]

      def release(queue, delay=None):
          for task in batch(queue):
              if task and task.get("state") == "checking":
                  change(task, {"state": "queued", "delay": delay})
          queue.update(batch=[], bare=None, pause=None)

      def tell(queue, text):
          if queue.get("told") != text:
              notify(text, cause=("land_queues", queue["id"]), as_long_as={"told": text})
          queue["told"] = text

      # Choosing

      def queued(limit):
          return in_order({"state": "queued", "project": project}, limit)

      def is_ready(queue, task):
          work = task and task.get("state") == "queued" and task.get("landing")
          return work and not work.get("step") and not work.get("worktree") and target_of(task, land) == queue["target"]

      def choose(queue):
          """The next batch: half of the suspects, unless one has changed; else one task for a red target; else all."""
          suspects = [tasks().get(each["id"]) for each in queue["suspects"]]
          if suspects and all([is_ready(queue, task) for task in suspects]) and [entry(task) for task in suspects] == queue["suspects"]:
              return suspects[:max(1, len(suspects) // 2)]
          queue.update(suspects=[], green=None)
          red = queue.get("red")
          tried = red["tried"] if red else []
          ready = [task for task in queued(BATCH + len(tried)) if is_ready(queue, task)]
          untried = [task for task in ready if entry(task) not in tried]
          if ready and not untried:
              begin(queue, "wait", timeout="24h", tip=red["tip"])
          return untried[:1 if red else BATCH]

      def message(task):
          title = " ".join(shorten(task.get("title") or task["id"], 200).split())
          notes = [shorten(task["notes"], 4000).strip()] if task.get("notes") else []
          return "\n\n".join([title] + notes + ["Ragtime-Task: " + task["id"]])

      def merge(queue, chosen):
          work = [dict(entry(task), base=task["landing"]["base"], message=message(task)) for task in chosen]
          begin(queue, "merge", tasks=work, check=bool(land.get("check")), setup=land.get("setup"))

      def worktree_is_free():
          return not any([queue.get("step") in IN_WORKTREE for queue in queues.values()])

      def go_on():
          """Gives the worktree to the target whose task is first in order, unless that target is waiting."""
          for target in [land["branch"]] if land.get("branch") else set([target_of(task, land) for task in queued(BATCH)]):
              queue = queue_of(target)
              chosen = not queue.get("job") and choose(queue)
              if chosen:
                  for task in chosen:
                      change(task, {"state": "checking", "delay": None})
                  queue["batch"] = [entry(task) for task in chosen]
                  merge(queue, chosen)
                  return
          for queue in queues.values():
              if queue.get("told") and not queue.get("job"):  # nothing waits any more
                  queue["told"] = None

      def move_target(queue):
          outside = [task["landing"]["outside"] for task in batch(queue) if task["landing"].get("outside")]
          begin(queue, "move", tip=queue["tip"], head=queue["head"], tasks=queue["batch"], outside=outside)

      # What each step's end means

      def set_aside(queue, task, outcome):
          """Deals with a task that could not be merged."""
          if outcome.get("conflicts"):
              files = some(outcome["conflicts"], 50)
              send_back(task, "conflict", files, "it conflicted with %s in %s" % (queue["target"], some(outcome["conflicts"], 3)))
          elif outcome.get("missing"):
              send_back(task, "work", "Its commit is no longer in the repository.", None)
          elif outcome.get("empty"):  # the target has all of it already
              finish(task)
          else:  # it clashes with a task before it, which may yet fail
              change(task, {"state": "queued"})

      def has_grown(queue, merged_ids):
          """A merge is quick and a check is slow, so it pays to merge again."""
          if queue["suspects"] or queue.get("red") or len(queue["batch"]) == BATCH or queue.get("remerges", 0) == REMERGES:
              return False
          waiting = tasks().query(where={"state": "queued", "project": project}, limit=BATCH)
          return any([is_ready(queue, task) and task["id"] not in merged_ids for task in waiting])

      def merged(queue, job, result):
          if job["outcome"] != "ok":
              why = "the queue cannot go on: " + shorten(" ".join(tail(job["output"], 5).split()), 400)
              release(queue, why)
              tell(queue, "In %s, %s" % (project, why))
              begin(queue, "wait", timeout="10m")
              return
          if queue.get("red") and queue["red"]["tip"] != result["tip"]:
              queue["red"] = None
          if queue.get("bare") and result["tip"] != queue["tip"]:  # what the task failed on is no longer the tip
              release(queue)
              return
          queue.update(tip=result["tip"], head=result["head"], tree=result["tree"])
          if not queue.get("bare"):
              for task, outcome in zip(batch(queue), result["tasks"]):
                  if not outcome.get("landed"):
                      set_aside(queue, task, outcome)
              queue["batch"] = [dict(each, landed=outcome["landed"]) for each, outcome in zip(queue["batch"], result["tasks"]) if outcome.get("landed")]
          if not queue["batch"]:
              return
          if land.get("check") and has_grown(queue, [task["id"] for task in job["data"]["tasks"]]):
              queue["remerges"] = queue.get("remerges", 0) + 1
              release(queue)
              return
          queue["remerges"] = 0
          if not land.get("check"):
              release(queue) if queue.get("bare") else move_target(queue)
          elif not result.get("dir"):  # the check is newer than this merge
              release(queue)
          else:
              begin(queue, "check", timeout=land.get("timeout", "30m"), script=land["check"], dir=result["dir"], env=result.get("env"))
              for task in batch(queue) if not queue.get("bare") else []:
                  change(task, {"landing": with_landing(task, log="jobs/%s/output.log" % queue["job"])})

      def blame(queue, output):
          task = batch(queue)[0]
          queue.update(batch=[], suspects=[], bare=None)
          send_back(task, "check", output, "it failed the check")

      def wait_for_mending(queue, log):
          red = queue.get("red") or {"tip": queue["tip"], "tried": [], "log": log}
          red["tried"] += [entry(task) for task in batch(queue)]
          queue.update(red=red, suspects=[])
          why = queue["target"] + " fails the check by itself"
          release(queue, why)
          tell(queue, "%s, at %s: see `rt fs cat %s`. Tasks wait until a commit or a task mends it, or you run rt up" % (why, red["tip"][:12], red["log"]))

      def checked(queue, job):
          passed, log = job["outcome"] == "ok", "jobs/%s/output.log" % job["id"]
          entries = [entry(task) for task in batch(queue)]
          bare = queue.get("bare")
          if passed:
              blame(queue, bare["output"]) if bare else move_target(queue)
          elif bare and queue.get("renewed") != queue["tip"]:
              queue.update(renewed=queue["tip"], red_tree=None)
              begin(queue, "clear")
          elif bare or queue.get("red"):
              wait_for_mending(queue, log)
          elif len(entries) > 1 or entries != queue["suspects"]:  # several, or one for the first time
              queue.update(suspects=entries, red_tree=queue["tree"])
              release(queue)
          elif queue.get("green") == queue["tip"]:  # the target has just passed
              blame(queue, tail(job["output"]))
          else:  # try the bare target
              queue["bare"] = {"output": tail(job["output"])}
              merge(queue, [])

      def moved(queue, job, result):
          if result.get("landed"):
              flaky = queue["tree"] == queue.get("red_tree") or None
              for task, each in zip(batch(queue), queue["batch"]):
                  finish(task, landed=each["landed"], landed_on=queue["target"], flaky=flaky)
              ids = [each["id"] for each in queue["batch"]]
              queue.update(batch=[], suspects=[each for each in queue["suspects"] if each["id"] not in ids], green=queue["head"], red=None, told=None, pause=None)
          elif result.get("stale"):  # it must be merged again
              release(queue)
          else:  # no fault of any task
              why = shorten(result.get("in_the_way") or tail(job["output"], 3), 400)
              for task in batch(queue):
                  change(task, {"delay": why})
              tell(queue, "Landing on %s waits: %s" % (queue["target"], why))
              # The fingerprint misses some causes, such as a full disk, so it also tries unprompted, ever less often.
              queue["pause"] = min(2 * (queue.get("pause") or 5), 600)
              begin(queue, "wait", timeout="%ds" % queue["pause"], tip=queue["tip"], head=queue["head"], fingerprint=result.get("fingerprint"))

      # What each event means for a queue

      def job_ended(queue, job):
          step, result = queue["step"], job.get("result") or {}
          queue.update(step=None, job=None)
          if step == "wait" and queue["batch"] or step == "move" and job["outcome"] == "lost":
              move_target(queue)  # which first asks git whether it has moved already
          elif step == "wait":
              queue["red"] = None if job["outcome"] == "ok" else queue.get("red")
          elif step == "clear" or job["outcome"] in ("lost", "cancelled"):
              release(queue)
          elif step == "merge":
              merged(queue, job, result)
          elif step == "check":
              checked(queue, job)
          else:
              moved(queue, job, result)

      def interrupt(queue):
          jobs.cancel(queue["job"])
          queue.update(step=None, job=None)
          release(queue)

      def task_changed(queue):
          in_batch = event.id in [each["id"] for each in queue["batch"]]
          if in_batch and (tasks().get(event.id) or {}).get("state") != "checking":
              if queue["step"] == "move":
                  reject("task %s is landing at this moment" % event.id, code="busy")
              interrupt(queue)
          elif queue.get("step") == "wait" and not queue["batch"] and target_of(subject, land) == queue["target"]:
              if (event.before or {}).get("state") != "checking":  # which is the queue's own doing
                  interrupt(queue)

      def settings_read(queue):
          """The human may have mended something."""
          queue.update(red=None, renewed=None, told=None)
          if queue.get("step") == "wait" and queue["batch"] and target_of(batch(queue)[0], land) == queue["target"]:
              jobs.cancel(queue["job"])
              move_target(queue)
          elif queue.get("step") == "wait":
              interrupt(queue)

      for queue in queues.values():
          if event.event_type == "record-change":
              task_changed(queue)
          elif event.event_type == "command":
              settings_read(queue)
          elif event.job["id"] == queue.get("job"):
              job_ended(queue, event.job)
      if worktree_is_free():
          go_on()
      for target, queue in queues.items():
          if json.encode(queue) != stored.get(target):
              table.upsert(queue["id"], queue)
tests:
  - name: a lone red task is tried again, then the target, and only then sent back
    agents: [{name: w, project: /shop, worktree: /w, state: working}]
    steps:
      - {event: command, as: ragtime, with: {command: land-settings, project: /shop, args: {branch: main, check: make}}}
      - {write: tasks/active/a.json, as: w}
      - {event: job-exit, with: {job: {result: {branch: rt/task/a, base: t0}}}}
      - {move: tasks/active/a.json, to: tasks/done/, as: w, expect: {list: {landing/queued: [a.json]}}}
      - event: job-exit
        with: {job: {result: {branch: rt/task/a, base: t0, commit: c1, diffstat: {files: 1}}}}
        expect: {jobs: [land-merge main], list: {landing/checking: [a.json]}}
      - &merged {event: job-exit, with: {job: {result: {tip: t0, head: h, tree: x, dir: /q, tasks: [{landed: h}]}}}, expect: {jobs: [land-check]}}
      - &red {event: job-exit, with: {job: {outcome: failed, status: 1, output: 1 test failed}}, expect: {jobs: [land-merge]}}
      - *merged
      - *red
      - {event: job-exit, with: {job: {result: {tip: t0, head: t0, tree: y, dir: /q}}}, expect: {jobs: [land-check]}}
      - event: job-exit
        with: {job: {outcome: ok}}
        expect: {jobs: [], files: {ready/a.json: {attempts: 1, kept_for: w, returned: {reason: check, text: 1 test failed}}}}

  - name: a task is done only when the target has moved, and cannot be taken back while it moves
    agents: [{name: w, project: /shop, worktree: /w}]
    steps:
      - {write: tasks/active/a.json, as: w}
      - {write: tasks/pending/b.json, body: {needs: [a]}}
      - {event: job-exit, with: {job: {result: {branch: rt/task/a, base: t0}}}}
      - {move: tasks/active/a.json, to: tasks/done/, as: w}
      - {event: job-exit, with: {job: {result: {branch: rt/task/a, base: t0, commit: c1, diffstat: {files: 1}}}}}
      - {event: job-exit, with: {job: {result: {tip: t0, head: h, tree: x, tasks: [{landed: h}]}}}, expect: {jobs: [land-move rt/landed]}}
      - {delete: landing/checking/a.json, refused: landing at this moment}
      - {event: job-exit, with: {job: {outcome: lost}}, expect: {jobs: [land-move], list: {ready: []}}}
      - {event: job-exit, with: {job: {result: {in_the_way: your own .env}}}, expect: {jobs: [land-wait], notices: [your own .env]}}
      - {event: command, as: ragtime, with: {command: land-settings, project: /shop}, expect: {cancels: [land-wait], jobs: [land-move]}}
      - {event: job-exit, with: {job: {outcome: cancelled}}, expect: {jobs: []}}
      - event: job-exit
        with: {job: {result: {landed: true}}}
        expect: {files: {tasks/done/a.json: {landed: h, landed_on: rt/landed, commit: c1, landing: null}}, list: {ready: [b.json]}}
