name: builtin:task-ready
doc: |
  `ready/` shows the pending tasks that wait on nothing.
priority: -100
vfs:
  - root: ready
    table: tasks
    dirs:
      - filter: {state: pending, waiting_on: null}
tests:
  - name: a move from ready/ is a claim
    agents: [{name: w1}]
    steps:
      - {write: tasks/inbox/later.json, body: {}}
      - {write: tasks/pending/a.json, body: {}}
      - write: tasks/pending/b.json
        body: {needs: [a]}
        expect: {list: {ready: [a.json]}}
      - move: ready/a.json
        to: tasks/active/a.json
        as: w1
        expect:
          list: {ready: []}
          files: {tasks/active/a.json: {owner: w1}}
