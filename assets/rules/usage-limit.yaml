# Sets an agent going again after a usage limit, where its CLI has not done so by itself.
name: builtin:usage-limit
match: {event: limit-over}
actions:
  - type: starlark
    script: |
      if not db.table("relieved").get(event.shell_id or event.session_id):  # else it is woken to hear that its task has gone
          agents.nudge(event.session_id, "Your usage limit should be over. Go on from where it stopped you.")
tests:
  - name: the agent is told to go on
    agents: [{name: w1}]
    steps:
      - {event: limit-over, as: w1, expect: {nudges: [{to: w1, text: Go on}]}}
