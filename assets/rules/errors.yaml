name: builtin:errors
priority: 999
doc: |
  When a change is refused, `tail errors` says why. Look there too if a write seems to have had no effect: a shell
  does not report every failure.
vfs:
  - {root: errors, source: refusals}
tests:
  - name: a refusal is listed with its path
    steps:
      - write: tasks/inbox/a.json
        body: "[1, 2]"
        refused: object
        expect:
          files: {errors: tasks/inbox/a.json}
