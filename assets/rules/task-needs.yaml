name: builtin:task-needs
doc: |
  A task's `needs` is a list of the ids that must be done first. `waiting_on` lists those that are not, and until
  it is gone the task cannot be claimed. `stuck` says which of them failed or is missing.
priority: -200
match: {event: record-change, table: tasks, changed: state|owner|needs|waiting_on|stuck}
actions:
  - type: starlark
    script: |
      old, new = event.before or {}, event.after or {}
      needs = new.get("needs")
      rewired = needs != old.get("needs")
      came, went = old.get("state"), new.get("state")
      if event.depth > 1 and not rewired and came == went:
          return  # such as what this rule has just written
      if needs == None and "waiting_on" not in new and "stuck" not in new:  # it can matter only to others
          if old and new and came not in ("done", "failed") and went not in ("done", "failed"):
              return
          if not db.table("tasks").query(where={"needs": {"contains": event.id}}, limit=1):
              return
      tasks = db.table("tasks")
      WIDE = 50  # tasks: more than a search reads at once, or a refusal names

      def ids(value):
          return [id for id in value if type(id) == "string"] if type(value) == "list" else []

      def standing(task):
          """All that a dependent cares about."""
          if not task:
              return "missing"
          return task["state"] if task.get("state") in ("done", "failed") else "open"

      def dependents(id, limit=0):
          return tasks.query(where={"needs": {"contains": id}}, limit=limit)

      def refuse_cycle(needs):
          reached_from = {need: event.id for need in needs}
          todo = list(needs)
          # A cycle also runs the other way. Following both ends the search with the shorter of the two.
          waiters, todo_back = set([event.id]), [event.id]
          while todo and event.id not in reached_from:
              if todo_back:
                  found = [task["id"] for task in dependents(todo_back.pop(), limit=WIDE)]
                  todo_back += [id for id in found if id not in waiters]
                  waiters.update(found)
                  if len(found) == WIDE or any([id in reached_from for id in found]):
                      todo_back = []  # the way forward must decide
                  elif not todo_back:
                      return
              id = todo.pop()
              for need in ids((tasks.get(id) or {}).get("needs")):
                  if need not in reached_from:
                      reached_from[need] = id
                      todo.append(need)
          if event.id in reached_from:
              cycle = [event.id, reached_from[event.id]]
              while cycle[-1] != event.id:
                  cycle.append(reached_from[cycle[-1]])
              if len(cycle) > WIDE:
                  cycle = cycle[:10] + ["(%d more)" % (len(cycle) - 20)] + cycle[-10:]
              reject("these tasks would wait for each other forever: " + " -> ".join(reversed(cycle)), code="invalid")

      def review(task, was):
          """Sets waiting_on and stuck from each need, and returns waiting_on."""
          if not task:  # another rule has just deleted it
              return []
          # A need that was done stays met when its task is cleared away.
          met = set(ids(was.get("needs"))) - set(ids(was.get("waiting_on")))
          waiting, reasons = [], []
          for id in set(ids(task.get("needs"))):
              state = standing(tasks.get(id))
              if state == "done" or state == "missing" and id in met:
                  continue
              waiting.append(id)
              deleted = "needs %s, which was deleted" % id
              if state == "failed":
                  reasons.append("needs %s, which failed" % id)
              elif state == "missing" and (id == event.id or deleted in str(was.get("stuck"))):
                  reasons.append(deleted)
              elif state == "missing":
                  reasons.append("needs %s, which does not exist" % id)
          fields = {"waiting_on": waiting or None, "stuck": "; ".join(reasons) or None}
          if any([task.get(field) != value for field, value in fields.items()]):
              tasks.update(task["id"], fields)
          return waiting

      # The task itself.
      if rewired and needs != None:
          if ids(needs) != needs or "" in needs:
              reject('needs must be a list of task ids, such as ["schema", "login"]', code="invalid")
          refuse_cycle(set(needs) - set(ids(old.get("needs"))))
      waiting = new.get("waiting_on")
      overwritten = event.depth == 1 and (waiting != old.get("waiting_on") or new.get("stuck") != old.get("stuck"))
      if new and (rewired or overwritten or needs and came == "done"):
          waiting = review(tasks.get(event.id), old)
      if waiting and went == "active" and event.session_id and new.get("owner") == event.actor:
          if (came, old.get("owner")) != ("active", event.actor):
              reject("task %s is waiting on %s: take one from ready/" % (event.id, ", ".join(waiting)))

      # The tasks that need it.
      if standing(old) != standing(new):
          for task in dependents(event.id):
              if task.get("state") == "done":
                  continue
              if standing(new) == "done" and "stuck" not in task:  # the usual case reads no other need
                  waiting = [id for id in ids(task.get("waiting_on")) if id != event.id]
                  tasks.update(task["id"], {"waiting_on": waiting or None})
              else:
                  review(task, task)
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
      - {write: tasks/pending/a.json, body: {needs: b}, refused: must be a list of task ids}
      - {write: tasks/pending/a.json, body: {needs: [1]}, refused: must be a list of task ids}
