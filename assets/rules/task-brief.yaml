# Tells a session when a task is handed to it, and when one is taken away.
name: builtin:task-brief
priority: -300
match:
  - {event: record-change, table: tasks, changed: owner}
  - {event: record-change, table: tasks, changed: state, vfs_path: tasks/active/*}
  - {event: record-change, table: tasks, changed: state, vfs_from: tasks/active/*}
actions:
  - type: starlark
    script: |
      # An agent's CLI cuts a long message short, so past these the brief points to the files.
      NEEDS_SHOWN, NOTES_SHOWN = 12, 500

      def holder(task):
          return task.get("owner") if task and task.get("state") == "active" else None

      was, now = holder(event.before), holder(event.after)
      if was == now:
          return

      def shorten(value, limit):
          text = value if type(value) == "string" else json.encode(value)
          letters = list(text[:4 * limit + 4].codepoints())  # an index counts bytes
          return "".join(letters[:limit]) + (" [more in its file]" if len(letters) > limit else "")

      def quote(path):
          plain = path.replace("/", "").replace(".", "").replace("-", "").replace("_", "").isalnum()
          return path if plain else "'" + path.replace("'", "'\\''") + "'"

      def brief(task, session):
          path = "%s/tasks/active/%s.json" % (event.mount, event.id)
          lines = ["Task %s is now yours: %s" % (event.id, shorten(task.get("title", "it has no title"), 200))]
          lines.append("Read all of it in " + path)
          if task.get("attempts"):
              lines.append("An earlier try did not finish, and may have left work behind.")

          needs = [need for need in [db.table("tasks").get(id) for id in task.get("needs") or []] if need]
          for need in needs[:NEEDS_SHOWN]:
              notes = ", with these notes: " + shorten(need["notes"], NOTES_SHOWN) if need.get("notes") else "."
              lines.append("It builds on %s, which %s finished%s" % (need["id"], need.get("owner", "the human"), notes))
          if len(needs) > NEEDS_SHOWN:
              lines.append("Its other %d needs are in tasks/done/." % (len(needs) - NEEDS_SHOWN))
          branches = set([str(need["branch"]) for need in needs if need.get("branch")]) - set([session["branch"]])
          if branches:
              lines.append("Merge these branches first: " + ", ".join(branches))

          commit = "commit your work, " if (session["team"] or {}).get("worktree") else ""
          lines.append('When it is finished, %sadd "notes" to that file for the tasks that follow, and run just this:' % commit)
          lines.append("mv %s %s" % (quote(path), quote(event.mount + "/tasks/done/")))
          lines.append('If you cannot finish it, say why in "notes" and move it to tasks/blocked/ instead.')
          return "\n".join(lines)

      def send(to, id, text):
          messages = db.table("messages")
          messages.upsert(id, {"session_id": to, "state": "pending", "from": "ragtime", "sent_at": time.now(), "task": event.id, "text": text})
          agents.nudge(to, text, cause=("messages", id, to))

      id = "ragtime-task-%s" % (event.id if len(event.id) < 200 else hash(event.id))
      unread = was and (db.table("messages").get(id, key=was) or {}).get("state") == "pending"
      if unread:
          agents.withdraw("messages", id, key=was)
          db.table("messages").delete(id, key=was)
      elif was and was != event.actor and event.cause != "agent-exit":
          session = agents.get(was)
          if session and session["state"] in ("working", "needs-you"):
              agents.nudge(was, "Task %s is no longer yours: %s took it away. Stop working on it." % (event.id, event.actor), now=True)

      own_claim = now == event.actor and event.depth == 1 and (event.cause in ("vfs-move", "vfs-write") or event.command == "task-next")
      session = now and not own_claim and agents.get(now)
      if session and session["state"] != "exited":
          send(now, id, brief(event.after, session))
tests:
  - name: the brief has the notes and the branches of what came before
    agents: [{name: w1, branch: rt/w1}, {name: w2, branch: rt/w2, team: {dispatch: true}}]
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
          nudges: [{to: w2, text: "w1 finished, with these notes: ids are UUIDs\nMerge these branches first: rt/w1\n"}]
          files: {messages/w2/inbox/ragtime-task-b.json: {from: ragtime}}

  - name: an id stays text in the command that finishes its task
    agents: [{name: w1, team: {dispatch: true}}]
    steps:
      - write: tasks/pending/it's $x.json
        expect: {nudges: [{to: w1, text: "/tasks/active/it'\\''s $x.json' "}]}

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
