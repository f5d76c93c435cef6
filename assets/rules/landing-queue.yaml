# The merge queue. Each target, and way of landing on it, has a record in land_queues with a state machine, which chooses
# batches, narrows them down and finds whom to blame. This rule gives it the order of the line, runs the jobs that it
# asks for, and says what its verdicts and delays mean. Its requests and answers are in cmd/work/queue/messages.go.
#
# In a task's `landing`:
#
#   check       while one runs: when it `began`, its `usual` length, and how many `tasks` it has
#   log         that of its running or last check
#   timed_out   its last try ran out the timeout, so it goes last
#   checked     it has passed, and is builtin:landing-pr's from here on
name: builtin:landing-queue
priority: -260  # after builtin:landing-work has begun to save
match:
  - {event: record-change, table: tasks, changed: state|landing|commit, vfs_path: landing/*/*}
  - {event: record-change, table: tasks, changed: state, vfs_from: landing/*/*}
  - {event: job-exit, queue: landing/**}
  - {event: command, command: land-settings}
actions:
  - type: starlark
    script: |
      load("landing.star", "approvals", "finish", "save", "send_back", "settings", "tail", "target_of", "with_landing")
      load("tasks.star", "change", "in_order", "shorten", "some", "tasks")

      IN_LINE = ["queued", "checking"]
      LOOKED_AT = 128  # tasks, besides those that are delayed: two of the largest batches
      WEIGHTS = {"critical": 16, "0": 16, "high": 4, "1": 4}  # how many ordinary tasks' waiting one's is worth

      def work_of(task):
          """What is to land, if the task is ready for that."""
          work = task and task.get("state") in IN_LINE and task.get("landing")
          if not work or work.get("step") or work.get("worktree") or work.get("checked") or not task.get("commit"):
              return None
          return {"id": task["id"], "commit": task["commit"], "base": work.get("base"), "slow": work.get("timed_out"), "via": work.get("via")}

      changed = event.event_type == "record-change"
      if changed and work_of(event.before) == work_of(event.after):
          return
      project = (event.after or event.before).get("project") if changed else event.job["data"]["project"] if event.job else event.project
      table = db.table("land_queues")
      records = [record for record in table.query(where={"project": project}) if "via" in record]  # any other is not this rule's
      if changed and not work_of(tasks().get(event.id)):
          if any([event.id in record.get("moving", []) for record in records]):
              reject("task %s is landing at this moment" % event.id, code="busy")
          if not any([event.id in record.get("line", []) for record in records]):  # the queue itself has let it go
              return
      land = settings(project)

      # The line

      def record_for(task):
          for record in records:
              if task["id"] in record.get("moving", []):  # whatever the settings say by now
                  return record
          target, via = target_of(task, land), task["landing"].get("via") or land.get("via") or "local"
          for record in records:
              if (record["target"], record["via"]) == (target, via):
                  return record
          # A branch's name cannot be an id, so they are numbered.
          records.append(table.upsert(str(table.count() + 1), {"project": project, "target": target, "via": via}))
          return records[-1]

      def must_be_judged_again(task, record):
          """The human has not approved it, and has since changed which work they must."""
          work, now = task["landing"], approvals(land)
          return work.get("unasked") and work.get("approvals", now) != now and not land.get("problem") and task["id"] not in record.get("moving", [])

      def lines():
          """The tasks of each record, by priority and then by age."""
          limit = LOOKED_AT
          for record in records:
              limit += record.get("delayed", 0)
          found = {task["id"]: task for task in in_order({"state": IN_LINE, "project": project}, limit)}
          if len(found) == limit:
              found.update({task["id"]: task for task in tasks().query(where={"state": "checking", "project": project})})
          by_record = {}
          for task in found.values():
              record = work_of(task) and record_for(task)
              if record and must_be_judged_again(task, record):
                  save(task, pinned=True)
              elif record:
                  by_record.setdefault(record["id"], []).append(task)
          return by_record

      # Jobs

      def start(record, order):
          step, target = order["step"], record["target"]
          data = dict(order, project=project, via=record["via"], place=record.get("place"))
          data["from"] = None if target == "rt/landed" else target
          # A project's targets take turns at each slot.
          turn = "slot-%d%s" % (order["slot"], project) if step == "check" else record["id"] + ("/wait" if step == "wait" else "")
          timeout = order.get("pause") or ("24h" if step in ("check", "wait") else "30m")
          return jobs.run(["rt:land-" + step, target], queue="landing/" + turn, timeout=timeout, data=data)

      def ended(record):
          job = not changed and event.job  # a change may come of the end of anybody's job
          if not job or record["jobs"].get(str(job["data"].get("n"))) != job["id"]:
              return None
          record["jobs"].pop(str(job["data"]["n"]))
          result = job.get("result") if job["outcome"] == "ok" else None
          for note in (result or {}).get("notes", []):
              notify(note)
          record["place"] = (result or {}).get("place") or record.get("place")
          return {"n": job["data"]["n"], "result": result, "log": log_of(job["id"]), "output": tail(job["output"]),
              "error": "" if job["outcome"] in ("ok", "lost", "cancelled") else tail(job["output"], 3) or job["outcome"]}

      def log_of(job_id):
          return "jobs/%s/output.log" % job_id

      # Words

      def name_of(record):
          return (record.get("place") or {}).get("name") or record["target"]

      def words(record, delay):
          """What a task says of a delay, and what the human is told."""
          name, kind, why = name_of(record), delay["kind"], shorten(" ".join(delay["why"].split()), 600)
          if kind == "broken":
              short = name + " fails the check by itself"
              return short, "%s, at %s: see `rt fs cat %s`. Tasks wait until a commit or a task mends it, or you run `rt up`" % (short, delay["tip"][:12], why)
          if kind == "refused":
              why += ". If %s is protected, set `via: pr` under `land:` in the team file" % name
          if kind in ("refused", "move", "in_the_way"):
              return why, "Landing on %s waits: %s" % (name, why)
          return "the queue cannot go on: " + why, "In %s, the queue cannot go on: %s" % (project, why)

      # What the machine's answers mean

      def judge(record, task, verdict):
          kind, marks = verdict["kind"], {"flaky": verdict.get("flaky"), "unchecked": verdict.get("unchecked")}
          if kind == "landed":
              finish(task, landed=verdict["commit"], landed_on=name_of(record), **marks)
          elif kind == "passed" or kind == "empty" and record["via"] == "pr" and task.get("pr"):
              checked = {"commit": verdict.get("commit") or verdict["tip"], "tip": verdict["tip"], "remote": record["place"]["remote"], "branch": record["place"]["branch"]}
              change(task, dict(marks, state="checking", delay=None, landing=with_landing(task, checked=checked, check=None, timed_out=None)))
          elif kind == "empty":
              finish(task)
          elif kind == "missing":
              send_back(task, "work", "Its commit is no longer in the repository.", None)
          elif kind == "conflict":
              send_back(task, "conflict", some(verdict["conflicts"], 50), "it conflicted with %s in %s" % (name_of(record), some(verdict["conflicts"], 3)))
          else:
              send_back(task, "check", verdict.get("output", ""), "its check timed out" if kind == "timeout" else "it failed the check")
              change(task, {"landing": with_landing(task, check=None, log=verdict.get("log"), timed_out=kind == "timeout" or None)})

      def show(record, task, standing):
          check, log = standing.get("check"), task["landing"].get("log")
          if check:
              log = log_of(record["jobs"][str(check.pop("n"))])
          change(task, {"state": "checking" if standing["in_run"] else "queued", "landing": with_landing(task, check=check, log=log),
              "delay": words(record, standing["delay"])[0] if "delay" in standing else None})

      def step(record, line):
          before = json.encode(record)
          record.setdefault("jobs", {})
          answer = queue.step({
              "machine": record.get("machine"), "now": time.now(), "ended": ended(record), "retry": event.event_type == "command",
              "line": [dict(work_of(task), weight=WEIGHTS.get(str(task.get("priority")).lower())) for task in line],
              "settings": {"check": land.get("check") and json.encode([land["check"], land.get("setup")]),
                  "parallel": land.get("parallel"), "apart": record["via"] == "pr", "problem": land.get("problem")}})
          for order in answer.get("start", []):
              record["jobs"][str(order["n"])] = start(record, order)
          for n in answer.get("cancel", []):
              jobs.cancel(record["jobs"].pop(str(n)))
          standing = answer.get("standing", {})
          told = words(record, answer["delay"])[1] if "delay" in answer else None
          is_news = told and told != record.get("told")
          record.update(machine=answer["machine"], moving=answer.get("moving", []), told=told,
              line=list(standing), delayed=len([id for id in standing if "delay" in standing[id]]))
          if json.encode(record) != before:
              table.upsert(record["id"], record)
          if is_news:
              notify(told, cause=("land_queues", record["id"]), as_long_as={"told": told})
          for verdict in answer.get("verdicts", []):
              judge(record, tasks().get(verdict["id"]), verdict)
          for task in line:
              if task["id"] in standing:
                  show(record, task, standing[task["id"]])

      waiting = lines()
      for record in records:
          if record["id"] in waiting or record.get("line") or event.event_type == "command":
              step(record, waiting.get(record["id"], []))
tests:
  - name: a lone red task is tried again, then the target, and only then sent back
    agents: [{name: w, project: /shop, worktree: /w, state: working}]
    steps:
      - {event: command, as: ragtime, with: {command: land-settings, project: /shop, args: {id: p, branch: main, check: make}}}
      - {write: tasks/active/a.json, as: w}
      - {event: job-exit, with: {job: {result: {branch: rt/task/a, base: t0}}}}
      - {move: tasks/active/a.json, to: tasks/done/, as: w, expect: {list: {landing/queued: [a.json]}}}
      - event: job-exit
        with: {job: {result: {branch: rt/task/a, base: t0, commit: c1, diffstat: {files: 1}}}}
        expect: {jobs: [land-merge main], list: {landing/checking: [a.json]}}
      - &merged {event: job-exit, with: {job: {result: {tip: t0, outcomes: [{merged: h}]}}}, expect: {jobs: [land-check]}}
      - {event: job-exit, with: {job: {result: {took: 9}, output: 1 test failed}}, expect: {jobs: [land-merge]}}
      - *merged
      - {event: job-exit, with: {job: {result: {took: 9}, output: 1 test failed}}, expect: {jobs: [land-check]}}
      - event: job-exit
        with: {job: {result: {passed: true}}}
        expect: {jobs: [], files: {ready/a.json: {attempts: 1, kept_for: w, returned: {reason: check, text: 1 test failed}}}}

  - name: a task is done only when the target has moved, and cannot be taken back while it moves
    agents: [{name: w, project: /shop, worktree: /w}]
    steps:
      - {write: tasks/active/a.json, as: w}
      - {write: tasks/pending/b.json, body: {needs: [a]}}
      - {event: job-exit, with: {job: {result: {branch: rt/task/a, base: t0}}}}
      - {move: tasks/active/a.json, to: tasks/done/, as: w}
      - {event: job-exit, with: {job: {result: {branch: rt/task/a, base: t0, commit: c1, diffstat: {files: 1}}}}}
      - {event: job-exit, with: {job: {result: {tip: t0, outcomes: [{merged: h}]}}}, expect: {jobs: [land-move rt/landed]}}
      - {delete: landing/checking/a.json, refused: landing at this moment}
      - {event: job-exit, with: {job: {outcome: lost}}, expect: {jobs: [land-move], list: {ready: []}}}
      - {event: job-exit, with: {job: {result: {in_the_way: {a: your own .env}}}}, expect: {jobs: [land-wait], notices: [your own .env]}}
      - {event: command, as: ragtime, with: {command: land-settings, project: /shop, args: {id: p}}, expect: {cancels: [land-wait], jobs: [land-move]}}
      - {event: job-exit, with: {job: {outcome: cancelled}}, expect: {jobs: []}}
      - event: job-exit
        with: {job: {result: {landed: true}}}
        expect: {files: {tasks/done/a.json: {landed: h, landed_on: rt/landed, commit: c1, landing: null, unchecked: true}}, list: {ready: [b.json]}}

  - name: turning review on stops a task that is in the queue, as soon as it is not moving
    agents: [{name: w, project: /shop, worktree: /w}]
    steps:
      - {write: tasks/active/a.json, as: w}
      - {event: job-exit, with: {job: {result: {branch: rt/task/a, base: t0}}}}
      - {move: tasks/active/a.json, to: tasks/done/, as: w}
      - {event: job-exit, with: {job: {result: {branch: rt/task/a, base: t0, commit: c1, diffstat: {files: 1}}}}}
      - {event: job-exit, with: {job: {result: {tip: t0, outcomes: [{merged: h}]}}}, expect: {jobs: [land-move]}}
      - {event: command, as: ragtime, with: {command: land-settings, project: /shop, args: {review: true}}, expect: {jobs: []}}
      - {event: job-exit, with: {job: {result: {in_the_way: {a: your own .env}}}}, expect: {jobs: [land-wait]}}
      - {event: job-exit, with: {job: {result: {tip: t0}}}, expect: {jobs: [land-save]}}
      - event: job-exit
        with: {job: {result: {branch: rt/task/a, base: t0, commit: c1, diffstat: {files: 1}}}}
        expect: {list: {landing/review: [a.json]}, jobs: []}
