name: builtin:message-loop
doc: |
  Do not answer a message only to acknowledge it. After 20 answers in turn with no task finished, mail between
  the two agents is paused until the human writes to either.
priority: -250
match:
  - {event: vfs-write, vfs_path: "messages/*/inbox/*"}
  - {event: agent-exit}
actions:
  - type: starlark
    script: |
      LIMIT = 20  # messages in turn, with no task finished by either

      exchanges = db.table("exchanges")
      sender, recipient = event.session_id, event.key

      if event.event_type == "agent-exit" or not sender:
          for exchange in exchanges.query(where={"pair": {"contains": sender or recipient}}):
              exchanges.delete(exchange["id"])

      elif recipient not in (sender, "human"):
          pair = sorted([sender, recipient])
          id = "+".join(pair)
          finished = db.table("tasks").count(where={"owner": pair, "state": "done"})
          exchange = exchanges.get(id)
          if not exchange or finished > exchange["finished"]:
              exchange = {"pair": pair, "turns": 0, "last": None}
          paused = "%s and %s have answered each other %d times with no task finished, so their mail to each other is paused" % (pair[0], pair[1], LIMIT)

          if exchange["turns"] >= LIMIT:
              reject(paused + ". The human has been told; go on with your own work")
          if exchange["last"] != sender:
              exchanges.upsert(id, dict(exchange, turns=exchange["turns"] + 1, last=sender, finished=finished))
              if exchange["turns"] + 1 == LIMIT:
                  notify(paused + ". Send either of them a message to let them go on", session=recipient)
tests:
  - name: the twentieth answer is the last, until the human writes
    agents: [{name: a}, {name: b}]
    steps:
      - {write: messages/b/inbox/1.json, body: {text: thanks}, as: a}
      - {write: messages/a/inbox/2.json, body: {text: thanks}, as: b}
      - {write: messages/b/inbox/3.json, body: {text: thanks}, as: a}
      - {write: messages/a/inbox/4.json, body: {text: thanks}, as: b}
      - {write: messages/b/inbox/5.json, body: {text: thanks}, as: a}
      - {write: messages/a/inbox/6.json, body: {text: thanks}, as: b}
      - {write: messages/b/inbox/7.json, body: {text: thanks}, as: a}
      - {write: messages/a/inbox/8.json, body: {text: thanks}, as: b}
      - {write: messages/b/inbox/9.json, body: {text: thanks}, as: a}
      - {write: messages/a/inbox/10.json, body: {text: thanks}, as: b}
      - {write: messages/b/inbox/11.json, body: {text: thanks}, as: a}
      - {write: messages/a/inbox/12.json, body: {text: thanks}, as: b}
      - {write: messages/b/inbox/13.json, body: {text: thanks}, as: a}
      - {write: messages/a/inbox/14.json, body: {text: thanks}, as: b}
      - {write: messages/b/inbox/15.json, body: {text: thanks}, as: a}
      - {write: messages/a/inbox/16.json, body: {text: thanks}, as: b}
      - {write: messages/b/inbox/17.json, body: {text: thanks}, as: a}
      - {write: messages/a/inbox/18.json, body: {text: thanks}, as: b}
      - {write: messages/b/inbox/19.json, body: {text: thanks}, as: a}
      - {write: messages/b/inbox/more.json, body: {text: this answers nothing}, as: a, expect: {notices: []}}
      - {write: messages/a/inbox/20.json, body: {text: thanks}, as: b, expect: {notices: [a and b have answered each other 20 times]}}
      - {write: messages/b/inbox/21.json, body: {text: thanks}, as: a, refused: is paused}
      - {write: messages/human/inbox/help.json, body: {text: we disagree}, as: a}
      - {write: messages/b/inbox/ruling.json, body: {text: do it the first way}}
      - {write: messages/b/inbox/21.json, body: {text: thanks}, as: a}

  - name: finishing a task starts the count again
    agents: [{name: a}, {name: b}]
    steps:
      - {write: messages/b/inbox/1.json, body: {text: which port}, as: a}
      - {write: messages/a/inbox/2.json, body: {text: "8080"}, as: b, expect: {records: {exchanges: {a+b: {turns: 2}}}}}
      - {write: tasks/active/t.json, body: {}, as: a}
      - {move: tasks/active/t.json, to: tasks/done/t.json, as: a}
      - {write: messages/b/inbox/3.json, body: {text: done}, as: a, expect: {records: {exchanges: {a+b: {turns: 1}}}}}
