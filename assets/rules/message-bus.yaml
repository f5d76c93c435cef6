name: builtin:message-bus
priority: -100
doc: |
  To send a message, write it to the recipient's inbox under a new name. `ls messages` shows who is there, and
  `human` is the user. `from` is filled in for you.

      echo 'The API is merged; please rebase.' > messages/NAME/inbox/rebase.json

  It reaches an agent when its turn ends. `{"text": "...", "now": true}` reaches it at its next tool call.
vfs:
  - root: messages
    table: messages
    text_field: text
    dyn_key: {source: active_sessions, field: session_id}
    dirs:
      - {name: inbox, filter: {state: pending}, writable: true}
      - {name: read, filter: {state: delivered}}
match:
  event: vfs-write
  vfs_path: messages/*/inbox/*
actions:
  - type: starlark
    script: |
      message = json.decode(event.vfs_data)
      text = message.get("text")
      if type(text) != "string" or not text.strip():
          reject('a message is plain text, or JSON such as {"text": "hello"}', code = "invalid")
      db.apply()
      agents.nudge(event.key, text, now = message.get("now"))
tests:
  - name: a message is stored and queued
    agents: [{name: ann}]
    steps:
      - write: messages/ann/inbox/m.json
        body: please rebase
        expect:
          files: {messages/ann/inbox/m.json: {text: please rebase, session_id: ann, state: pending}}
          nudges: [{to: ann, text: please rebase}]
      - write: messages/ann/inbox/urgent.json
        body: {text: stop, now: true}
        expect:
          nudges: [{to: ann, text: stop, now: true}]
  - name: one name to two recipients is two messages
    agents: [{name: ann}]
    steps:
      - {write: messages/ann/inbox/hello.json, body: one}
      - write: messages/human/inbox/hello.json
        body: two
        as: ann
        expect:
          files:
            messages/ann/inbox/hello.json: {text: one}
            messages/human/inbox/hello.json: {text: two}
  - name: a message that says nothing is refused
    agents: [{name: ann}]
    steps:
      - write: messages/ann/inbox/m.json
        body: {message: wrong field}
        refused: '{"text": "hello"}'
        expect:
          list: {messages/ann/inbox: []}
          nudges: []
