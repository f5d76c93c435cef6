# The merge queue. Each project has one record in land_queues, and one job at a time:
#
#   merge   puts a batch on the target's tip, one commit for each task
#   check   runs the check on the last of them
#   move    moves the target there, if it is still at that tip
#   wait    ends when what is in the way has changed
#
# The tasks of a red batch are `suspects`. The first half of them is checked, and lands if it is green, until one is
# left. That one is checked once more, and then the bare target, before it is blamed. If the target is `red`, each task
# is tried alone, once, in case it mends it.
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
      load("landing.star", "finish", "record_of", "send_back", "settings", "tail", "target_of", "with_landing")
      load("tasks.star", "change", "in_order", "shorten", "some", "tasks")

      BATCH = 64
      REMERGES = 3  # times that a batch takes in what was finished while it was merged

      subject = event.before if (event.before or {}).get("landing") else event.after
      if event.event_type == "record-change" and not (subject or {}).get("landing"):
          return
      project = subject["project"] if subject else event.job["data"]["project"] if event.job else event.project
      land, queue = settings(project), record_of("land_queues", project)
      stored = json.encode(queue)

      def begin(step, timeout="30m", **data):
          data.update(project=project, folder=land.get("folder"), target=queue["target"])
          queue.update(step=step, job=jobs.run(["rt:land-" + step, queue["target"]], queue="landing" + project, timeout=timeout, data=data))

      def entry(task):
          return {"id": task["id"], "commit": task["commit"]}

      def batch():
          return [tasks().get(each["id"]) for each in queue.get("batch", [])]

      def release(delay=None):
          for task in batch():
              if task and task.get("state") == "checking":
                  change(task, {"state": "queued", "delay": delay})
          queue.update(batch=[], bare=None)

      def tell(text):
          if queue.get("told") != text:
              notify(text, cause=("land_queues", queue["id"]), as_long_as={"told": text})
          queue["told"] = text

      # Choosing

      def is_ready(task):
          work = task and task.get("state") == "queued" and task.get("landing")
          return work and not work.get("step") and not work.get("worktree")

      def choose():
          suspects = [tasks().get(each["id"]) for each in queue.get("suspects", [])]
          if suspects and all([is_ready(task) for task in suspects]) and [entry(task) for task in suspects] == queue["suspects"]:
              return suspects[:max(1, len(suspects) // 2)]
          queue.update(suspects=[], green=None)
          red = queue.get("red") or {"tried": []}
          ready = [task for task in in_order({"state": "queued", "project": project}, BATCH + len(red["tried"])) if is_ready(task)]
          untried = [task for task in ready if entry(task) not in red["tried"]]
          if ready and not untried:
              queue["target"] = red["target"]
              begin("wait", timeout="24h", tip=red["tip"])
          target = untried and target_of(untried[0], land)
          return [task for task in untried if target_of(task, land) == target][:1 if target == red.get("target") else BATCH]

      def message(task):
          title = " ".join(shorten(task.get("title") or task["id"], 200).split())
          notes = [shorten(task["notes"], 4000).strip()] if task.get("notes") else []
          return "\n\n".join([title] + notes + ["Ragtime-Task: " + task["id"]])

      def merge(chosen):
          work = [dict(entry(task), base=task["landing"]["base"], message=message(task)) for task in chosen]
          begin("merge", tasks=work, check=bool(land.get("check")), setup=land.get("setup"))

      def go_on():
          chosen = choose()
          for task in chosen:
              change(task, {"state": "checking", "delay": None})
          if chosen:
              queue.update(batch=[entry(task) for task in chosen], target=target_of(chosen[0], land))
              merge(chosen)
          elif not queue.get("job") and queue.get("told"):  # nothing waits any more
              queue["told"] = None

      def move_target():
          outside = [task["landing"]["outside"] for task in batch() if task["landing"].get("outside")]
          begin("move", tip=queue["tip"], head=queue["head"], tasks=queue["batch"], outside=outside)

      # What each step's end means

      def set_aside(task, outcome):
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

      def has_grown(merged_ids):
          """A merge is quick and a check is slow, so it pays to merge again."""
          if queue["suspects"] or queue.get("red") or len(queue["batch"]) == BATCH or queue.get("remerges", 0) == REMERGES:
              return False
          return any([is_ready(task) and task["id"] not in merged_ids for task in tasks().query(where={"state": "queued", "project": project}, limit=BATCH)])

      def merged(job, result):
          if job["outcome"] != "ok":
              why = "the queue cannot go on: " + shorten(" ".join(tail(job["output"], 5).split()), 400)
              release(why)
              tell("In %s, %s" % (project, why))
              begin("wait", timeout="10m")
              return
          if (queue.get("red") or {}).get("target") == queue["target"] and queue["red"]["tip"] != result["tip"]:
              queue["red"] = None
          if queue.get("bare") and result["tip"] != queue["tip"]:  # what the task failed on is no longer the tip
              release()
              return
          queue.update(tip=result["tip"], head=result["head"], tree=result["tree"])
          if not queue.get("bare"):
              for task, outcome in zip(batch(), result["tasks"]):
                  if not outcome.get("landed"):
                      set_aside(task, outcome)
              queue["batch"] = [dict(each, landed=outcome["landed"]) for each, outcome in zip(queue["batch"], result["tasks"]) if outcome.get("landed")]
          if not queue["batch"]:
              return
          if land.get("check") and has_grown([task["id"] for task in job["data"]["tasks"]]):
              queue["remerges"] = queue.get("remerges", 0) + 1
              release()
              return
          queue["remerges"] = 0
          if not land.get("check"):
              release() if queue.get("bare") else move_target()
          elif not result.get("dir"):  # the check is newer than this merge
              release()
          else:
              begin("check", timeout=land.get("timeout", "30m"), script=land["check"], dir=result["dir"], env=result.get("env"))
              for task in batch() if not queue.get("bare") else []:
                  change(task, {"landing": with_landing(task, log="jobs/%s/output.log" % queue["job"])})

      def blame(output):
          task = batch()[0]
          queue.update(batch=[], suspects=[], bare=None)
          send_back(task, "check", output, "it failed the check")

      def wait_for_mending(log):
          red = queue.get("red") or {"target": queue["target"], "tip": queue["tip"], "tried": [], "log": log}
          red["tried"] += [entry(task) for task in batch()]
          queue.update(red=red, suspects=[])
          why = "%s fails the check by itself, at %s" % (red["target"], red["tip"][:12])
          release(why)
          tell("%s: see %s. Tasks wait until a commit or a task mends it, or you run rt up" % (why, red["log"]))

      def checked(job):
          passed, log = job["outcome"] == "ok", "jobs/%s/output.log" % job["id"]
          checked = [entry(task) for task in batch()]
          if queue.get("bare"):
              blame(queue["bare"]["output"]) if passed else wait_for_mending(log)
          elif passed:
              move_target()
          elif (queue.get("red") or {}).get("target") == queue["target"]:
              wait_for_mending(log)
          elif len(checked) > 1 or checked != queue["suspects"]:
              queue.update(suspects=checked, red_tree=queue["tree"])
              release()
          elif queue.get("green") == queue["tip"]:
              blame(tail(job["output"]))
          else:
              queue["bare"] = {"output": tail(job["output"])}
              merge([])

      def landed(job, result):
          if result.get("landed"):
              flaky = queue["tree"] == queue.get("red_tree") or None
              for task, each in zip(batch(), queue["batch"]):
                  finish(task, landed=each["landed"], landed_on=queue["target"], flaky=flaky)
              ids = [each["id"] for each in queue["batch"]]
              queue.update(batch=[], suspects=[each for each in queue["suspects"] if each["id"] not in ids], green=queue["head"], told=None)
              if (queue.get("red") or {}).get("target") == queue["target"]:
                  queue["red"] = None
          elif result.get("moved"):
              release()
          else:  # no fault of any task
              why = shorten(result.get("in_the_way") or tail(job["output"], 3), 400)
              for task in batch():
                  change(task, {"delay": why})
              tell("Landing on %s waits: %s" % (queue["target"], why))
              begin("wait", timeout="1m", tip=queue["tip"], fingerprint=result.get("fingerprint"))

      def ended(job):
          step, result = queue["step"], job.get("result") or {}
          queue.update(step=None, job=None)
          if step == "wait" and queue["batch"] or step == "move" and job["outcome"] == "lost":
              move_target()  # which first asks git whether it has moved already
          elif step == "wait":
              queue["red"] = None if job["outcome"] == "ok" else queue.get("red")
          elif job["outcome"] in ("lost", "cancelled"):
              release()
          elif step == "merge":
              merged(job, result)
          elif step == "check":
              checked(job)
          else:
              landed(job, result)

      def interrupt():
          jobs.cancel(queue["job"])
          queue.update(step=None, job=None)
          release()

      def changed():
          in_batch = event.id in [each["id"] for each in queue.get("batch", [])]
          if in_batch and (tasks().get(event.id) or {}).get("state") != "checking":
              if queue["step"] == "move":
                  reject("task %s is landing at this moment" % event.id, code="busy")
              interrupt()
          elif queue.get("step") == "wait" and not queue["batch"] and (event.before or {}).get("state") != "checking":
              interrupt()

      if event.event_type == "record-change":
          changed()
      elif event.event_type == "command":  # the human may have mended something
          queue.update(red=None, told=None)
          if queue.get("step") == "wait" and queue["batch"] and target_of(batch()[0], land) == queue["target"]:
              jobs.cancel(queue["job"])
              move_target()
          elif queue.get("step") == "wait":
              interrupt()
      elif event.job["id"] == queue.get("job"):
          ended(event.job)
      if not queue.get("job"):
          go_on()
      if json.encode(queue) != stored:
          db.table("land_queues").upsert(queue["id"], queue)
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
