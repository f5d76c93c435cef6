# With no script, the directory that a file is written or moved to sets its state.
name: builtin:task-state
priority: -100
doc: |
  A task is a JSON object, and its directory is its state. The file's name is its id.

      echo '{"title": "Fix the login page", "priority": "high"}' > tasks/pending/fix-login.json

  `priority` is critical, high, normal or low. Writing a task replaces its whole body, so read it first; `mv` keeps it.
vfs:
  - root: tasks
    table: tasks
    dirs:
      - {name: inbox, filter: {state: inbox}, writable: true}
      - {name: pending, filter: {state: pending}, writable: true}
      - {name: active, filter: {state: active}, writable: true}
      - {name: blocked, filter: {state: blocked}, writable: true}
      - {name: done, filter: {state: done}, writable: true}
      - {name: failed, filter: {state: failed}, writable: true}
tests:
  - name: the directory sets the state
    steps:
      - write: tasks/inbox/a.json
        body: {title: A, state: done}
        expect:
          files: {tasks/inbox/a.json: {id: a, title: A, state: inbox}}
          list: {tasks: [inbox, pending, active, blocked, done, failed], tasks/done: []}
  - name: a move keeps the body, and a write replaces it
    steps:
      - {write: tasks/inbox/a.json, body: {title: A, notes: first}}
      - move: tasks/inbox/a.json
        to: tasks/blocked/
        expect:
          files: {tasks/inbox/a.json: null, tasks/blocked/a.json: {state: blocked, notes: first}}
      - write: tasks/blocked/a.json
        body: {title: B}
        expect:
          files: {tasks/blocked/a.json: {title: B, notes: null}}
      - delete: tasks/blocked/a.json
        expect:
          records: {tasks: {a: null}}
  - name: the guide begins with tasks/, and tells how to claim one there
    steps:
      - expect: {files: {README.md: "`mv` keeps it.\n\n- Claim a task"}}
