# Sets an agent going again after a usage limit, where its CLI has not done so by itself.
name: builtin:usage-limit
match: {event: limit-over}
actions:
  - type: starlark
    script: |
      agents.nudge(event.session_id, "Your usage limit should be over. Go on from where it stopped you.")
tests:
  - name: the agent is told to go on
    agents: [{name: w1}]
    steps:
      - {event: limit-over, as: w1, expect: {nudges: [{to: w1, text: Go on}]}}
