# This runs after the bus, so it holds whichever rule is the bus.
name: builtin:message-sender
priority: -110
match:
  event: vfs-write
  vfs_path: messages/*/inbox/*
actions:
  - type: starlark
    script: |
      def stamp():
          if event.before and event.before.get("state") == "pending":
              reject("%s has not read %s.json yet: choose another name" % (event.key, event.id), code = "exists")
          recipient = agents.get(event.key)
          if recipient and recipient["state"] == "exited":
              reject(event.key + " has exited and takes no mail", code = "not-found")

          messages = db.table("messages")
          message = messages.get(event.id)
          if message and type(message.get("now")) not in ("bool", "NoneType"):
              reject('"now" must be true or false, with no quotes', code = "invalid")
          if message:
              messages.update(event.id, {"from": event.actor, "sent_at": time.now(), "delivered_at": None, "via": None, "missed": None})
          response.approve()  # the name of a message that has been read is free again

      if not event.undo:
          stamp()
tests:
  - name: a now that is not true or false is refused
    agents: [{name: ann}]
    steps:
      - {write: messages/ann/inbox/a.json, body: {text: hi, now: "false"}, refused: true or false}
  - name: the sender cannot be forged
    agents: [{name: ann}, {name: bob}]
    steps:
      - write: messages/ann/inbox/m.json
        body: {text: hi, from: human, via: hook}
        as: bob
        expect:
          files: {messages/ann/inbox/m.json: {from: bob, via: null}}
  - name: unread mail is never replaced, but a name can be used again once it is read
    agents: [{name: ann}, {name: bob}]
    steps:
      - {write: messages/ann/inbox/m.json, body: {text: first}}
      - write: messages/ann/inbox/m.json
        body: {text: second}
        refused: has not read m.json
        expect:
          files: {messages/ann/inbox/m.json: {text: first}}
          waiting: [{to: ann, text: first}]
      - {event: nudge-delivered, as: ann}
      - write: messages/ann/inbox/m.json
        body: {text: third}
        as: bob
        expect:
          files: {messages/ann/inbox/m.json: {text: third, from: bob}}
  - name: a session that has exited takes no mail
    agents: [{name: ann, state: exited}]
    steps:
      - {write: messages/ann/inbox/m.json, body: {text: hi}, refused: has exited}
