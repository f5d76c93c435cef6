# Tells an agent once, when its context window is nearly full, to wrap up.
name: builtin:wrap-up
match: {event: statusline|stop|agent-exit}
actions:
  - type: starlark
    script: |
      # Percent of the context window. It empties again after /clear or a compaction.
      NEARLY_FULL, EMPTIED = 85, 50

      me = event.session_id
      warned = db.table("wrap_up")
      used = (agents.get(me) or {}).get("context_percent")

      if event.event_type == "agent-exit" or used != None and used < EMPTIED:
          warned.delete(me)
      elif used != None and used >= NEARLY_FULL and not warned.get(me):
          warned.upsert(me, {})
          agents.nudge(me, "wrap up, context window is getting full (%d%%). " % int(used) +
              "Write down where you are, in the notes of your task if you hold one.", now=True)
tests:
  - name: once each time that the context fills
    agents: [{name: w1, context_percent: 84}]
    steps:
      - {event: statusline, as: w1, expect: {nudges: []}}
      - agents: [{name: w1, context_percent: 86}]
        event: statusline
        as: w1
        expect: {nudges: [{to: w1, text: "wrap up, context window is getting full", now: true}]}
      - {agents: [{name: w1, context_percent: 95}], event: statusline, as: w1, expect: {nudges: []}}
      - {agents: [{name: w1, context_percent: 10}], event: statusline, as: w1}
      - {agents: [{name: w1, context_percent: 90}], event: statusline, as: w1, expect: {nudges: [{to: w1, text: wrap up, now: true}]}}
