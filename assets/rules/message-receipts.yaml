name: builtin:message-receipts
priority: -110
doc: |
  Your own mail comes to you, so do not poll for it. If you do read a message in your `inbox/`, move it to `read/`,
  and it will not be sent to you as well.
match:
  - {event: nudge-delivered, table: messages}
  - {event: vfs-move|vfs-delete, vfs_path: messages/**}
actions:
  - type: starlark
    script: |
      messages = db.table("messages")

      def mark_read(via):
          messages.update(event.id, {"state": "delivered", "delivered_at": time.now(), "via": via, "missed": None})

      def by_recipient():
          # In a pane that is only a shell, the actor is the human.
          recipient = agents.get(event.key)
          return event.actor == event.key or (recipient and recipient["shell_id"] == event.shell_id)

      if event.event_type == "nudge-delivered":
          message = messages.get(event.id)
          if message and message.get("state") == "pending" and event.session_id == event.key:
              mark_read(event.via)

      elif event.event_type == "vfs-move":
          if event.before.get("state") != "pending":
              if not (event.undo and by_recipient()):
                  reject("a message that has been read stays read: send a new one")
          elif not (event.undo or by_recipient()):
              reject("only %s can mark this as read" % event.key)
          mark_read("moved")  # an undo then puts the old body back
          agents.withdraw("messages", event.id)
          response.approve()  # read/ is not writable

      else:
          if event.actor not in ("human", event.key, event.before.get("from")):
              reject("only its sender, its recipient or the human can delete a message")
          agents.withdraw("messages", event.id)
          messages.delete(event.id)
tests:
  - name: delivery is the receipt
    agents: [{name: ann}]
    steps:
      - write: messages/ann/inbox/m.json
        body: {text: hi}
        expect:
          list: {messages/ann/read: []}
      - event: nudge-delivered
        as: ann
        with: {via: hook}
        expect:
          files: {messages/ann/inbox/m.json: null, messages/ann/read/m.json: {text: hi, from: human, via: hook}}
  - name: only the recipient moves mail to read, which withdraws the nudge
    agents: [{name: ann}, {name: bob}]
    steps:
      - {write: messages/ann/inbox/m.json, body: {text: hi}}
      - {move: messages/ann/inbox/m.json, to: messages/ann/read/, as: bob, refused: only ann}
      - {move: messages/ann/inbox/m.json, to: messages/ann/read/, refused: only ann}
      - move: messages/ann/inbox/m.json
        to: messages/ann/read/
        as: ann
        expect:
          files: {messages/ann/read/m.json: {via: moved}}
          waiting: []
      - {move: messages/ann/read/m.json, to: messages/ann/inbox/, as: ann, refused: stays read}
  - name: the human reads their own mail
    agents: [{name: ann}]
    steps:
      - {write: messages/human/inbox/q.json, body: {text: which database}, as: ann}
      - move: messages/human/inbox/q.json
        to: messages/human/read/
        expect:
          waiting: []
  - name: a sender takes unread mail back, and nobody else can
    agents: [{name: ann}, {name: bob}, {name: eve}]
    steps:
      - {write: messages/ann/inbox/m.json, body: {text: oops}, as: bob}
      - {delete: messages/ann/inbox/m.json, as: eve, refused: only its sender}
      - delete: messages/ann/inbox/m.json
        as: bob
        expect:
          list: {messages/ann/inbox: []}
          waiting: []
