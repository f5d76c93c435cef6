name: builtin:message-missed
priority: -110
# Tells senders of the mail that an exited session never got. It waits in case the name comes back.
match:
  event: agent-exit
actions:
  - type: starlark
    script: |
      gone = event.session_id
      messages = db.table("messages")

      # After a restart of the server, the session is expected back.
      waiting = [] if event.restart else messages.query(where = {"session_id": gone, "state": "pending", "missed": None})

      unread = {}  # file names, by sender
      for message in waiting:
          messages.update(message["id"], {"missed": True}, key = gone)
          unread.setdefault(str(message.get("from", "human")), []).append(message["id"] + ".json")

      for name, files in unread.items():
          more = " and %d more" % (len(files) - 5) if len(files) > 5 else ""
          news = "%s exited without reading %s%s, which will wait in messages/%s/inbox/." % (gone, ", ".join(files[:5]), more, gone)
          sender = agents.get(name)
          if name == "human":
              notify(news, session = gone)
          elif name != gone and sender and sender["state"] != "exited":
              agents.nudge(name, news)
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
