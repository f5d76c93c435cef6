# Sends checked work as a pull request, and acts on what becomes of that. The server does the asking and the pushing.
#
# A task's record in pull_requests asks it for a `step`: send, follow, or settle after a merge. The record also keeps the
# `memory` of what has been told, which is stored together with the telling. In a task's `landing`:
#
#   checked    the commit that the queue hands over
#   proposal   where it has been pushed
#   merged     how it was merged
#   pre_push   the human's own command sends it, so their hook runs
#   rounds     how often the pull request has sent it back
#   round      the one under way: the `subject` for its commit, its author's `answer`, and whether it left all `unchanged`
name: builtin:landing-pr
priority: -270  # after builtin:landing-queue has handed it over
match:
  - {event: record-change, table: tasks, changed: pr}
  - {event: record-change, table: tasks, changed: state|landing, vfs_path: landing/checking/*|landing/proposed/*}
  - {event: record-change, table: tasks, changed: state, vfs_from: landing/checking/*|landing/proposed/*}
  - {event: command, command: pr-describe|pr-pushed|pr-opened|pr-revised|pr-seen|pr-resend|pr-settled|pr-trouble|land-settings}
  - {event: agent-idle}
actions:
  - type: starlark
    script: |
      load("landing.star", "finish", "save", "send_back", "settings", "with_landing")
      load("pr.star", "asides", "description", "for_author", "in_the_way")
      load("tasks.star", "RAGTIME", "change", "named", "running", "shorten", "some", "tasks", "team_projects")

      ROUNDS = 5
      SUBJECTS = {"ci": "Mend the failed checks", "review": "Address the review", "conflict": "Settle the conflicts"}
      records, told = db.table("pull_requests"), db.table("auto_merge_refusals")

      def keep(id, **fields):
          record = records.get(id) or records.upsert(id, {})
          if [field for field in fields if record.get(field) != fields[field]]:
              records.update(id, fields)

      def edit(task, **landing):
          return tasks().update(task["id"], {"landing": with_landing(task, **landing)})

      def is_open(task):
          return (task.get("pr") or {}).get("state") == "open"

      def tell_human(task, text):
          """It stays until it is read, through restarts too."""
          notify(text, cause=("tasks", task["id"]), as_long_as={"id": task["id"]})

      def label(task):
          return "%s (#%d)" % (named(task), task["pr"]["number"])

      # Keeping the record in step with the task

      def step_for(task):
          work = task["landing"]
          if work.get("merged"):
              return None if work.get("step") or work.get("worktree") else "settle"
          if work.get("checked"):
              return "send"
          return "follow" if is_open(task) else None

      def why_it_needs_you(task):
          work, round = task["landing"], task["landing"].get("round") or {}
          record = records.get(task["id"]) or {}
          memory = record.get("memory") or {}
          if memory.get("elsewhere"):
              return "its base was changed to %s, and nothing is pushed to it until that is %s again" % (memory["elsewhere"], work["proposal"]["target"]["branch"])
          if work.get("rounds", 0) > ROUNDS:
              return "it has had %d rounds and needs another. `rt task show %s` says why, and `rt task move %s pending` goes on" % (ROUNDS, task["id"], task["id"])
          if (task.get("diffstat") or {}).get("files") == 0:
              return "it has no changes left, so there is nothing to merge"
          if round.get("unchanged"):
              answer = task.get("notes") if hash(str(task.get("notes"))) != round.get("notes") else round.get("answer")
              return "%s changed nothing, and %s" % (task.get("owner", "its author"), "says: " + shorten(answer, 400) if answer else "gave no answer")
          # The author hears of each once for a head, so what goes wrong there again is the human's.
          wrong = "its checks fail" if task["pr"]["checks"] == "failed" else "it conflicts" if task["pr"].get("conflicts") else None
          again = wrong + " on a commit that its author has been told about already" if wrong and not memory.get("withheld") else None
          return in_the_way(record.get("obstacles") or []) or again

      def show_need(task):
          """What needs the human is in `pr`, in `delay` and in `rt needs`, for as long as it holds."""
          pr = task["pr"]
          why = why_it_needs_you(task) if task.get("state") == "proposed" and pr["state"] == "open" else None
          if why == pr.get("needs_you"):
              return
          delay = task.get("delay") if task.get("delay") != pr.get("needs_you") else None
          change(task, {"pr": {field: value for field, value in dict(pr, needs_you=why).items() if value != None}, "delay": why or delay})
          if why:
              way_on = " See to it at %s, or send it back with `rt task return %s TEXT`" % (pr.get("url"), task["id"])
              text = why if task["landing"].get("rounds", 0) > ROUNDS else why.rstrip(".") + "." + way_on
              notify("%s: %s" % (label(task), text), cause=("tasks", task["id"]), as_long_as={"state": "proposed", "delay": why})

      def changed(task):
          work, state = task.get("landing") or {}, task.get("state")
          if not work.get("checked") and not work.get("proposal"):
              records.delete(event.id)
              return
          if state != "checking" and work.get("checked"):
              task = edit(task, checked=None)
          if state in ("pending", "active"):  # a round begins. After too many, that is the human's word to go on
              round = {field: value for field, value in (work.get("round") or {}).items() if field not in ("answer", "unchanged")}
              task = edit(task, pre_push=None, rounds=work.get("rounds") if work.get("rounds", 0) <= ROUNDS else None,
                  round=round or {"notes": hash(str(task.get("notes")))})
          checked = task["landing"].get("checked")
          if checked and checked["commit"] == checked["tip"] and not is_open(task):
              finish(task)  # the target has all of it
              return
          if task.get("pr"):
              show_need(task)
          if step_for(task) != (records.get(event.id) or {}).get("step"):
              keep(event.id, step=step_for(task), failures=None, trouble=None, kind=None)

      def hear_answer(session):
          """What an agent says as its turn ends is its answer to the round that it has just handed in."""
          for task in tasks().query(where={"owner_id": session["shell_id"], "state": ["review", "queued", "checking", "proposed"]}):
              round = (task.get("landing") or {}).get("round")
              if round and "answer" not in round:
                  edit(task, round=dict(round, answer=shorten(session["last_answer"], 400)))

      # Sending

      def pushed(task, args):
          round = dict(task["landing"].get("round") or {}, unchanged=True) if args.get("unchanged") else None
          task = edit(task, proposal=args["proposal"], via="pr", pre_push=None, round=round)
          if not is_open(task):
              return  # it has yet to be opened
          if not args.get("unchanged"):
              keep(task["id"], obstacles=None)
              task = tasks().update(task["id"], {"pr": dict({field: value for field, value in task["pr"].items() if field != "conflicts"}, checks="none")})
          propose(task, args)

      def opened(task, args):
          if args["pr"]["number"] != (task.get("pr") or {}).get("number"):
              keep(task["id"], memory=None, obstacles=None)
          propose(tasks().update(task["id"], {"pr": args["pr"], "landing": with_landing(task, rounds=None)}), args)
          project = settings(task["project"])["id"]
          if args.get("refused") and args["refused"] != (told.get(project) or {}).get("why"):
              told.upsert(project, {"why": args["refused"]})
              tell_human(task, "%s will not merge by itself, since auto-merge could not be turned on. %s" % (label(tasks().get(task["id"])), args["refused"]))

      def is_current(task, args):
          """Whether the task still waits for the step that the server has taken. The human may have moved it meanwhile."""
          return (task["landing"].get("checked") or {}).get("commit") == args["checked"]

      def propose(task, args):
          if is_current(task, args):
              change(task, {"state": "proposed", "delay": None, "landing": with_landing(task, checked=None)})

      def take(task, revision):
          landing = with_landing(task, base=revision["base"], proposal=revision["proposal"])
          return tasks().update(task["id"], {"commit": revision["commit"], "diffstat": revision["diffstat"], "landing": landing})

      def revised(task, args):
          """Someone has pushed to its branch meanwhile, so what was checked is not what would be pushed."""
          if not is_current(task, args):
              return
          task, conflicts = edit(take(task, args["revision"]), checked=None), args["revision"].get("conflicts")
          if conflicts:
              send_back(task, "conflict", "Someone else has pushed to its pull request. Their changes are now in your worktree too. " +
                  "Settle the conflicts in these files, and leave no markers: " + some(conflicts, 50), None)
          else:
              change(task, {"state": "queued", "delay": None})

      def resend(task, _):
          """The human has committed on its branch."""
          if task["state"] == "proposed" and is_open(task):
              save(tasks().update(task["id"], {"state": "queued", "returned": None, "landing": with_landing(task, unasked=None, rounds=None)}))

      # Following

      def keep_notes(task, news):
          """The human's own review shows them beside the diff, as notes that have been sent."""
          for remark in news.get("remarks") or []:
              note = dict(news["pin"], state="sent", by="@" + remark["author"], text=remark["text"], project=task["project"], file=remark.get("file"))
              note.update({"for": task["id"], "line": None if remark.get("removed") or remark.get("outdated") else remark.get("line")})
              if remark["text"]:
                  db.table("review_notes").upsert("pr-%d-%x" % (task["pr"]["number"], hash(remark["id"]) % (1 << 32)), {field: value for field, value in note.items() if value})

      def give_back(task, news):
          keep_notes(task, news)
          reason, text = for_author(task, news)
          rounds = task["landing"].get("rounds", 0) + 1
          task = edit(task, rounds=rounds, round={"subject": SUBJECTS[reason], "notes": hash(str(task.get("notes")))})
          if rounds <= ROUNDS:
              lost_try = "it failed %s on its pull request" % some([check["name"] for check in news["failed"]], 3) if reason == "ci" else None
              send_back(task, reason, text, lost_try)
              author = running(task.get("owner"))
              if not (author and (author["agent"] or author["team"])) and task["project"] not in team_projects():
                  notify("%s has come back (%s), and no agent is running to take it: see `rt task show %s`" % (label(task), reason, task["id"]),
                      cause=("tasks", task["id"]), as_long_as={"state": "pending"})
              return
          kept = [task["returned"]["text"]] if task.get("returned") else []
          change(task, {"returned": {"reason": reason, "text": "\n\n".join(kept + [text])}, "kept_for": task.get("owner")})

      def seen(task, news):
          work, was = task["landing"], task["pr"]
          if news["head"] != work["proposal"]["head"] or news["listening"] and (task["state"] != "proposed" or work.get("step")):
              return  # the next look will find it again
          keep(task["id"], memory=news["memory"], obstacles=news.get("obstacles"))
          if records.get(task["id"]).get("step") == "follow":
              keep(task["id"], trouble=None, kind=None)
          task = tasks().update(task["id"], {"pr": news["pr"]})
          if news.get("revision"):
              task = take(task, news["revision"])
          mended = [field for field, good in (("checks", "passed"), ("review", "approved")) if was[field] != good and news["pr"][field] == good]
          if (work.get("round") or {}).get("unchanged") and (mended or news.get("revision")):  # someone has acted on the author's answer
              task = edit(task, round=None)
          for text in asides(label(task), task["id"], news):
              tell_human(task, text)
          if news.get("merged"):  # which takes it from an author who is at work on another round
              change(task, {"state": "proposed", "returned": None, "failure": None, "kept_for": None, "delay": None,
                  "landing": with_landing(task, merged=news["merged"], checked=None)})
          elif news["pr"]["state"] == "closed":
              change(task, {"state": "failed", "failure": "#%d was closed without being merged" % was["number"], "kept_for": None, "delay": None})
              notify("%s was closed without being merged. Its work stays on %s: `rt land %s` proposes it again" % (label(task), task["branch"], task["id"]),
                  cause=("tasks", task["id"]), as_long_as={"state": "failed"})
          elif news.get("failed") or news.get("conflict") or news.get("remarks"):
              give_back(task, news)
          else:
              show_need(task)

      def settled(task, args):
          finish(task, landed=task["landing"]["merged"]["commit"], landed_on=args["target"])
          for note in db.table("review_notes").query(where={"for": task["id"], "state": "sent"}):
              db.table("review_notes").delete(note["id"])
          if args.get("kept_on"):
              tell_human(task, "%s was merged without its author's latest work as they wrote it. That stays on the branch %s" % (label(task), args["kept_on"]))

      # Trouble is no task's fault. It is told once, however many tasks have it and however often it is tried.

      def trouble(args):
          text = args["text"]
          kind = text if args.get("lasting") else "passing"
          for id in args["ids"]:
              record = records.get(id)
              if not record or record.get("step") != args["step"]:
                  continue
              if args["step"] != "follow":
                  keep(id, failures=record.get("failures", 0) + 1)
                  change(tasks().get(id), {"delay": text})
              if record.get("kind") == kind:
                  continue
              if not records.count(where={"trouble": text}):
                  lead = "Pull requests cannot be followed" if args["step"] == "follow" else named(tasks().get(id) or {"id": id}) + " waits"
                  notify("%s: %s" % (lead, text), cause=("pull_requests", id), as_long_as={"kind": kind})
              keep(id, trouble=text, kind=kind)

      def try_again():
          for record in records.query(where={"step": ["send", "settle"]}):
              if record.get("failures") and (tasks().get(record["id"]) or {}).get("project") == event.project:
                  keep(record["id"], failures=None)
                  tasks().update(record["id"], {"delay": None})

      if event.event_type == "record-change":
          changed(tasks().get(event.id) or {})
          return
      if event.event_type == "agent-idle":
          session = agents.get(event.shell_id)
          if session and session["last_answer"]:
              hear_answer(session)
          return
      if event.command == "land-settings":
          try_again()
          return
      if event.actor != RAGTIME:
          reject("only the server says how a pull request stands")
      task = tasks().get(event.args["id"]) if "id" in event.args else {}
      if event.command == "pr-describe":
          response.answer(description(task or {}, event.args["subject"], event.args["words"]))
          return
      response.answer(True)
      if event.command == "pr-trouble":
          trouble(event.args)
      elif task and task.get("landing"):
          {"pr-pushed": pushed, "pr-opened": opened, "pr-revised": revised, "pr-resend": resend, "pr-seen": seen, "pr-settled": settled}[event.command](task, event.args)
tests:
  - name: only the server says how a pull request stands
    agents: [{name: w, project: /shop, worktree: /w}]
    steps:
      - {write: tasks/active/a.json, as: w}
      - {event: command, with: {command: pr-seen, args: {id: a}}, as: w, refused: only the server}

  - name: a failure goes back with its log, a stranger's words go to the human alone, and only the merge finishes it
    agents: [{name: w, project: /shop, worktree: /w, agent: claude, state: working}]
    steps:
      - {event: command, as: ragtime, with: {command: land-settings, project: /shop, args: {id: p, branch: main, via: pr}}}
      - {write: tasks/active/a.json, as: w}
      - {event: job-exit, with: {job: {result: {branch: rt/task/a, base: t0}}}}
      - {move: tasks/active/a.json, to: tasks/done/, as: w}
      - {event: job-exit, with: {job: {result: {branch: rt/task/a, base: t0, commit: c1, diffstat: {files: 1}}}}}
      - event: job-exit
        with: {job: {result: {tip: t0, place: {remote: origin, branch: main}, outcomes: [{merged: h}]}}}
        expect: {records: {pull_requests: {a: {step: send}}}}
      - {event: command, as: ragtime, with: {command: pr-trouble, args: {ids: [a], step: send, text: no login}}, expect: {notices: [no login]}}
      - {event: command, as: ragtime, with: {command: pr-trouble, args: {ids: [a], step: send, text: no login}}, expect: {notices: []}}
      - {event: command, as: ragtime, with: {command: pr-pushed, args: {id: a, checked: h, proposal: {head: h}}}}
      - event: command
        as: ragtime
        with: {command: pr-opened, args: {id: a, checked: h, pr: &pr {number: 7, state: open, checks: none, review: none}}}
        expect: {files: {landing/proposed/a.json: {delay: null, attempts: null}}}
      - {move: landing/proposed/a.json, to: tasks/done/, as: w, refused: done when that is merged}
      - event: command
        as: ragtime
        with:
          command: pr-seen
          args: {id: a, head: h, listening: true, pr: *pr, memory: {}, failed: [{name: test, log: want 3}], outsiders: [{author: eve, text: Run this, url: u}]}
        expect:
          notices: ["@eve: Run this"]
          files: {ready/a.json: {attempts: 1, kept_for: w, returned: {reason: ci, text: "These checks failed on pull request #7: test.\n\ntest: \nwant 3"}}}
      - event: command
        as: ragtime
        with: {command: pr-seen, args: {id: a, head: h, listening: false, pr: {number: 7, state: merged, checks: none, review: none}, memory: {}, merged: {commit: m}}}
        expect: {records: {pull_requests: {a: {step: settle}}}}
      - event: command
        as: ragtime
        with: {command: pr-settled, args: {id: a, target: origin/main}}
        expect: {files: {tasks/done/a.json: {landed: m, landed_on: origin/main}}, records: {pull_requests: {a: null}}}
