name: builtin:task-state
priority: -100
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
