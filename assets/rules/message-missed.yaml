# What becomes of mail whose recipient has gone. It waits for the name to come back in the same
# project, and is withdrawn when the session is forgotten. Either way its sender is told.
name: builtin:message-missed
priority: -110
match:
  event: agent-exit|name-reused|agent-start|forgotten
actions:
  - type: starlark
    script: |
      load("tasks.star", "running", "some")

      name, messages = event.session_id, db.table("messages")

      def unread(**where):
          return messages.query(where = dict(where, state = "pending"))

      def tell_senders(mail, news):
          files = {}  # by sender
          for message in mail:
              files.setdefault(str(message.get("from", "human")), []).append(message["id"] + ".json")
          for sender in files:
              if sender == "human":
                  notify(news(some(files[sender], 5)), session = event.shell_id if agents.get(event.shell_id) else "")
              elif sender != name and running(sender):
                  agents.nudge(sender, news(some(files[sender], 5)))

      def put(message, mailbox, **fields):
          """Moves a message to a mailbox, and returns the id that it has there."""
          id = message["id"]
          if mailbox != message["session_id"]:
              messages.delete(id, key = message["session_id"])
              if messages.get(id, key = mailbox):
                  id = "%s-%s" % (id[:200], message.get("sent_to") or event.shell_id)
          body = dict(message, session_id = mailbox, **fields)
          messages.upsert(id, {field: value for field, value in body.items() if value != None and field != "id"})
          return id

      def keep_for(message, project):
          """Leaves mail in the name's inbox only if it was sent to this project. The rest goes to the inbox of its session's id."""
          sent_to = message.get("sent_to") or event.shell_id
          ours = (agents.get(sent_to) or {}).get("project") == project
          if ours and event.event_type == "agent-start":
              id = put(message, name, sent_to = None, waits_for = None, missed = None)
              agents.nudge(name, str(message.get("text") or json.encode(message)), cause = ("messages", id, name))
          else:
              put(message, name if ours else sent_to, sent_to = sent_to, waits_for = name)

      if event.event_type == "agent-exit":
          # After a restart of the server, the session is expected back.
          mail = [] if event.restart else unread(session_id = name, missed = None)
          for message in mail:
              messages.update(message["id"], {"missed": True}, key = name)
          tell_senders(mail, lambda files: "%s exited without reading %s, which will wait in messages/%s/inbox/." % (name, files, name))

      elif event.event_type == "name-reused":
          for message in unread(session_id = name):
              keep_for(message, event.extra["next_project"])

      elif event.event_type == "agent-start":
          for message in unread(waits_for = name):
              keep_for(message, event.project)

      else:
          mail = unread(session_id = name) + [message for message in unread(sent_to = event.shell_id) if message["session_id"] != name]
          for message in mail:
              messages.delete(message["id"], key = message["session_id"])
          tell_senders(mail, lambda files: "%s is forgotten, and never read %s, which is withdrawn." % (name, files))
tests:
  - name: each sender is told once, and the mail waits
    agents: [{name: ann}, {name: bob}]
    steps:
      - {write: messages/ann/inbox/seen.json, body: {text: first}, as: bob}
      - {event: nudge-delivered, as: ann}
      - {write: messages/ann/inbox/a.json, body: {text: second}, as: bob}
      - {write: messages/ann/inbox/b.json, body: {text: third}}
      - {event: agent-exit, as: ann, with: {restart: true}, expect: {nudges: [], notices: []}}
      - agents: [{name: ann, state: exited}]
        event: agent-exit
        as: ann
        expect:
          nudges: [{to: bob, text: "ann exited without reading a.json, which"}]
          notices: [ann exited without reading b.json]
          list: {messages/ann/inbox: [a.json, b.json]}
      - event: agent-exit
        as: ann
        expect: {nudges: [], notices: []}

  - name: mail waits for the name in its own project alone
    agents: [{name: lead, shell_id: first, project: /a}]
    steps:
      - {write: messages/lead/inbox/m.json, body: {text: for a}}
      - {event: name-reused, as: lead, with: {extra: {next_project: /b}}, expect: {list: {messages/lead/inbox: []}, waiting: []}}
      - agents: [{name: lead, shell_id: second, project: /b}, {name: first, project: /a, state: exited}]
        event: agent-start
        as: lead
        expect: {nudges: [], list: {messages/first/inbox: [m.json]}}
      - {write: messages/lead/inbox/m.json, body: {text: for b}}
      - {event: nudge-delivered, as: lead}
      - agents: [{name: lead, shell_id: third, project: /a}]
        event: agent-start
        as: lead
        expect:
          nudges: [{to: lead, text: for a, from: human}]
          files: {messages/lead/inbox/m-first.json: {text: for a, sent_to: null}, messages/lead/read/m.json: {text: for b}}

  - name: forgetting a session withdraws its mail
    agents: [{name: ann}, {name: bob}]
    steps:
      - {write: messages/ann/inbox/a.json, body: {text: one}, as: bob}
      - {write: messages/ann/inbox/b.json, body: {text: two}}
      - event: forgotten
        as: ann
        expect:
          waiting: [{to: bob, text: "ann is forgotten, and never read a.json"}]
          notices: [never read b.json]
          list: {messages/ann/inbox: []}
