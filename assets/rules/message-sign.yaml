# Whichever rule puts a message in an inbox and nudges its recipient, that nudge is the message:
# it arrives under the sender's name, and at the next tool call if the message says so.
name: builtin:message-sign
priority: -110
match: {event: record-change, table: messages, vfs_path: messages/*/inbox/*}
actions:
  - type: starlark
    script: |
      if event.after:
          agents.sign(event.key, str(event.after.get("from") or event.actor), now = event.after.get("now") == True)
tests:
  - name: a message comes from its sender, and any other nudge from Ragtime
    agents: [{name: ann}, {name: bob}]
    steps:
      - {write: messages/ann/inbox/m.json, body: {text: hi}, as: bob, expect: {nudges: [{to: ann, text: hi, from: bob}]}}
      - {event: limit-over, as: ann, expect: {nudges: [{to: ann, from: ragtime}]}}
