# Tells a session when a task is handed to it, and when one is taken away.
name: builtin:task-brief
priority: -300
match:
  - {event: record-change, table: tasks, changed: owner|owner_id}
  - {event: record-change, table: tasks, changed: landing, vfs_path: tasks/active/*}
  - {event: record-change, table: tasks, changed: state, vfs_path: tasks/active/*}
  - {event: record-change, table: tasks, changed: state, vfs_from: tasks/active/*}
actions:
  - type: starlark
    script: |
      load("access.star", "how_to_add_notes", "how_to_move", "how_to_read")
      load("landing.star", "settings")
      load("tasks.star", "holder", "is_mover", "retold", "running", "shorten", "some", "tasks")

      # An agent's CLI cuts a long message short, so past these the brief points to the files.
      NEEDS_SHOWN, NOTES_SHOWN, RETURNED_SHOWN, MORE = 12, 500, 4000, " [more in its file]"
      BODY_SHOWN, CONTEXT_SHOWN, COMMENTS_SHOWN, HANDED_SHOWN = 3000, 1000, 3, 2000
      RETURNED = {
          "check": "It came back because the check failed, with this output:",
          "review": "A reviewer sent it back, with these notes:",
          "work": "It came back because its work could not land:",
      }

      messages = db.table("messages")
      message_id = "ragtime-task-%s" % (event.id if len(event.id) < 200 else hash(event.id))

      def whereabouts(need, task, session):
          """Says so if the work of a need may not be where the session works."""
          if need.get("landed") and not task.get("landing") and need.get("landed_on") != session["branch"]:
              return ["That work is on the branch %s, and may not be in your directory." % need["landed_on"]]
          if task.get("landing") and need.get("owner") and "diffstat" not in need:
              return ["That was done outside a worktree, in %s, so its changes may not be in yours." % need.get("project", "another directory")]
          return []

      def prose(task):
          lines = ["", retold(task["body"], BODY_SHOWN, MORE), ""] if task.get("body") else []
          if task.get("context"):
              lines += ["The plan that it comes from also says:", retold(task["context"], CONTEXT_SHOWN, MORE), ""]
          comments = task.get("comments") if type(task.get("comments")) == "list" else []
          if len(comments) > COMMENTS_SHOWN:
              lines.append("Its earlier comments are in its file.")
          for comment in comments[-COMMENTS_SHOWN:]:
              if type(comment) == "dict" and comment.get("text"):
                  lines.append("%s commented: %s" % (shorten(comment.get("by", "Someone"), 80), retold(comment["text"], NOTES_SHOWN, MORE)))
          return lines

      def about_needs(task, session):
          ids = task.get("needs") or []
          lines = []
          for need in [tasks().get(id) for id in ids[:NEEDS_SHOWN]]:
              if need:
                  notes = ", with these notes: " + retold(need["notes"], NOTES_SHOWN, MORE) if need.get("notes") else "."
                  lines.append("It builds on %s, which %s finished%s" % (need["id"], need.get("owner", "is"), notes))  # anyone may finish one with no owner
                  lines += whereabouts(need, task, session)
          if len(ids) > NEEDS_SHOWN:
              lines.append("Its other %d needs are in tasks/done/." % (len(ids) - NEEDS_SHOWN))
          return lines

      def about_earlier_tries(task):
          lines = []
          work, returned, files = task.get("landing") or {}, task.get("returned") or {}, (task.get("diffstat") or {}).get("files")
          if work and files:
              lines.append("An earlier try's work, in %d file%s, is in your worktree: go on from there." % (files, "" if files == 1 else "s"))
          elif task.get("attempts") and not work:
              lines.append("An earlier try did not finish, and may have left work behind.")
          if returned.get("reason") in RETURNED:
              lines += [RETURNED[returned["reason"]], retold(returned["text"], RETURNED_SHOWN, MORE) or "(none)"]
          elif returned and work.get("proposal"):
              lines += ["It came back from its pull request:", retold(returned["text"], RETURNED_SHOWN, MORE)]
          if returned and work.get("proposal"):
              lines.append("What you change is added to that pull request, so do not push. If nothing should change, say why in your notes: the human reads them.")
          check = returned.get("reason") == "check" and settings(task.get("project")).get("check")
          if check:
              lines.append("To see all of it, run the check in your worktree:\n" + shorten(check.strip(), NOTES_SHOWN))
          if work.get("conflicts"):
              lines.append("It conflicts with %s, which is now in your worktree too. Settle the conflicts in these files, and leave no markers: %s" %
                  (work["target"], some(work["conflicts"], 30)))
          if any([".rt-conflict" in file for file in work.get("conflicts") or []]):
              lines.append("A file with .rt-conflict in its name is your version of one that git could not mark, such as an image. " +
                  "Move it to the plain name to keep it, or else delete it.")
          return lines

      def about_handover(task):
          handed = task.get("handed_over")
          if not handed or task.get("returned"):
              return []
          lines = ["%s began it, until a usage limit stopped it." % handed["by"] + (" Its changes are in %s." % handed["dir"] if handed["dir"] else "")]
          for title, text in (("Its notes:", task.get("notes")), ("Its last answer:", handed["said"]), ("The end of its screen:", handed["screen"])):
              if text:
                  lines += [title] + ["> " + line for line in shorten(text, HANDED_SHOWN, MORE).splitlines()]
          return lines

      def brief(task, session):
          return "\n".join([
              "Task %s is now yours: %s" % (event.id, retold(task.get("title", "it has no title"), 200, MORE)),
              "Read all of it " + how_to_read(event, session["shell_id"], event.id),
          ] + prose(task) + about_earlier_tries(task) + about_handover(task) + about_needs(task, session) + [
              "When it is finished, %s run just this:" % how_to_add_notes(session["shell_id"], event.id),
              how_to_move(event, session["shell_id"], event.id, "done"),
              'If you cannot finish it, say why in "notes" and move it to tasks/blocked/ instead.',
          ])

      def send(session, text):
          to = session["name"]
          messages.upsert(message_id, {"session_id": to, "state": "pending", "from": "ragtime", "sent_at": time.now(), "task": event.id, "text": text})
          agents.nudge(session["shell_id"], text, cause=("messages", message_id, to))

      def take_away(id, name):
          if (messages.get(message_id, key=name) or {}).get("state") == "pending":
              agents.withdraw("messages", message_id, key=name)
              messages.delete(message_id, key=name)
          elif (event.by or event.actor) != name and event.cause != "agent-exit" and (running(id) or {}).get("state") in ("working", "needs-you"):
              agents.nudge(id, "Task %s is no longer yours: %s took it away. Stop working on it." % (event.id, event.by or event.actor), now=True)

      was, now = holder(event.before), holder(event.after)
      if was and was != now:
          take_away(was, event.before["owner"])

      # In a worktree, the brief waits until the task's branch is checked out.
      task, session = now and tasks().get(event.id), running(now)
      if not session or holder(task) != now or task.get("landing", {}).get("step"):
          return
      if was != now:
          asked_for_it = event.depth == 1 and not event.by and is_mover(event, now)
      elif event.before.get("landing", {}).get("step"):
          asked_for_it = task.get("landing", {}).get("asked")
      else:
          return
      if not asked_for_it or session["agent"] and task.get("landing") and about_earlier_tries(task):
          send(session, brief(task, session))
tests:
  - name: the brief has the notes of what came before
    agents: [{name: w1}, {name: w2, team: {dispatch: true}}]
    steps:
      - write: tasks/active/a.json
        body: {notes: ids are UUIDs}
        as: w1
        expect: {nudges: []}
      - {write: tasks/pending/b.json, body: {needs: [a]}}
      - move: tasks/active/a.json
        to: tasks/done/a.json
        as: w1
        expect:
          nudges: [{to: w2, text: "w1 finished, with these notes: ids are UUIDs\nWhen it is finished"}]
          files: {messages/w2/inbox/ragtime-task-b.json: {from: ragtime}}

  - name: an id stays text in the command that finishes its task
    agents: [{name: w1, team: {dispatch: true}}]
    steps:
      - write: tasks/pending/it's $x.json
        expect: {nudges: [{to: w1, text: "/tasks/active/it'\\''s $x.json' "}]}

  - name: with no mount, it names what the session has
    agents: [{name: w1, access: mcp}, {name: w2, access: command}]
    steps:
      - {write: tasks/pending/a.json}
      - event: command
        with: {command: task-give, args: {id: a, session: w1}}
        expect: {nudges: [{to: w1, text: 'the MCP tool "move" of ragtime, with {"from":"tasks/active/a.json","to":"tasks/done/"}'}]}
      - {write: tasks/pending/b c.json}
      - event: command
        with: {command: task-give, args: {id: b c, session: w2}}
        expect: {nudges: [{to: w2, text: "rt tool update 'tasks/active/b c.json' '{\"notes\":\"…\"}'\nand then run just this:\nrt tool move 'tasks"}]}

  - name: a brief that was never read goes with its task
    agents: [{name: w1, team: {dispatch: true}}]
    steps:
      - {write: tasks/pending/a.json, body: {}}
      - move: tasks/active/a.json
        to: tasks/inbox/a.json
        expect: {waiting: [], list: {messages/w1/inbox: []}}

  - name: an agent at work hears at once that its task is gone
    agents: [{name: w1, state: working}]
    steps:
      - {write: tasks/active/a.json, body: {}, as: w1}
      - delete: tasks/active/a.json
        expect: {nudges: [{to: w1, text: no longer yours, now: true}]}
