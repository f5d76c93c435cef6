name: builtin:task-needs
doc: |
  A task's `needs` is a list of the ids that must be done first. `waiting_on` lists those that are not, and until
  it is gone the task cannot be claimed. `stuck` says which of them failed or is missing.
priority: -200
match: {event: record-change, table: tasks, changed: state|owner|needs}
actions:
  - type: starlark
    script: |
      load("needs.star", "check_needs", "pass_on", "review", "standing")
      load("tasks.star", "holder", "is_mover", "some", "tasks")

      old, new = event.before or {}, event.after or {}

      # What the task waits on.
      waiting = new.get("waiting_on")
      rewired = new.get("needs") != old.get("needs")
      if new and rewired:
          check_needs(new, old)
      if new and (rewired or new.get("needs") and (old.get("state") == "done" or event.undo)):
          waiting = review(tasks().get(event.id), old or (new if event.undo else {}))

      # No session starts it before then.
      if waiting and holder(new) != holder(old) and is_mover(event, holder(new)):
          reject("task %s is waiting on %s: take one from ready/" % (event.id, some(waiting)))

      # The tasks that wait on it.
      if standing(old) != standing(new):
          pass_on(event.id, standing(old), standing(new), event.undo)
tests:
  - name: a task waits until all its needs are done
    agents: [{name: w1}]
    steps:
      - {write: tasks/pending/a.json, body: {}}
      - {write: tasks/pending/b.json, body: {}}
      - write: tasks/pending/c.json
        body: {needs: [a, b, a], waiting_on: []}
        expect: {files: {tasks/pending/c.json: {waiting_on: [a, b], stuck: null}, tasks/pending/a.json: {waiting_on: null}}}
      - {move: tasks/pending/a.json, to: tasks/done/a.json}
      - {move: tasks/pending/c.json, to: tasks/active/c.json, as: w1, refused: c is waiting on b}
      - {write: tasks/active/d.json, body: {needs: [b]}, as: w1, refused: d is waiting on b}
      - move: tasks/pending/b.json
        to: tasks/done/b.json
        expect: {list: {ready: [c.json]}}
      - move: tasks/done/a.json
        to: tasks/inbox/a.json
        expect: {files: {tasks/pending/c.json: {waiting_on: [a]}}}

  - name: a stuck task says why, until the cause is gone
    steps:
      - write: tasks/pending/b.json
        body: {needs: [a]}
        expect: {files: {tasks/pending/b.json: {stuck: "needs a, which does not exist"}}}
      - write: tasks/failed/a.json
        body: {}
        expect: {files: {tasks/pending/b.json: {stuck: "needs a, which failed"}}}
      - delete: tasks/failed/a.json
      - write: tasks/pending/b.json
        body: {needs: [a], title: B}
        expect: {files: {tasks/pending/b.json: {stuck: "needs a, which was deleted"}}}
      - write: tasks/pending/a.json
        body: {}
        expect: {files: {tasks/pending/b.json: {stuck: null, waiting_on: [a]}}}

  - name: clearing out done/ holds nothing up
    steps:
      - {write: tasks/done/a.json, body: {}}
      - {write: tasks/pending/b.json, body: {needs: [a]}}
      - delete: tasks/done/a.json
      - write: tasks/pending/b.json
        body: {needs: [a], title: B}
        expect: {list: {ready: [b.json]}}

  - name: nor does a later task that takes the id of one that was done
    steps:
      - write: tasks/done/a.json
      - {write: tasks/pending/b.json, body: {needs: [a]}}
      - delete: tasks/done/a.json
      - {write: tasks/inbox/a.json, expect: {list: {ready: [b.json]}}}
      - {move: tasks/inbox/a.json, to: tasks/done/}
      - {move: tasks/done/a.json, to: tasks/failed/, expect: {list: {ready: [b.json]}}}
      - {write: tasks/pending/b.json, body: {needs: [a, c]}, expect: {files: {tasks/pending/b.json: {waiting_on: [c]}}}}

  - name: a cycle is refused and named
    steps:
      - {write: tasks/pending/a.json, body: {needs: [b]}}
      - {write: tasks/pending/b.json, body: {needs: [c]}}
      - {write: tasks/pending/c.json, body: {needs: [a]}, refused: "c -> a -> b -> c"}
      - {write: tasks/pending/d.json, body: {needs: [d]}, refused: "d -> d"}

  - name: a cycle is found from either end, and a task that joins two chains closes none
    steps:
      - {write: tasks/pending/a.json, body: {needs: [b]}}
      - {write: tasks/pending/b.json, body: {needs: [c]}}
      - {write: tasks/pending/d.json, body: {needs: [e]}}
      - {write: tasks/pending/e.json, body: {needs: [f]}}
      - {write: tasks/pending/c.json, body: {needs: [d]}}
      - {write: tasks/pending/f.json, body: {needs: [x, a, y]}, refused: "f -> a -> b -> c -> d -> e -> f"}
      - {write: tasks/pending/c.json, body: {needs: [d, a]}, refused: "c -> a -> b -> c"}

  - name: needs that could not be followed are refused
    steps:
      - {write: tasks/pending/a.json, body: {needs: [""]}, refused: must be a list of task ids}
      - {write: tasks/pending/a.json, body: {needs: [[b]]}, refused: must be a list of task ids}
