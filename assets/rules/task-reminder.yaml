# Sees to it that a task which has stopped moving is noticed.
name: builtin:task-reminder
doc: |
  Do not end your turn while you hold a task: you are reminded once, and then the human is called.
match:
  - {event: stop|interrupt|agent-exit}
  - {event: vfs-move|vfs-write, vfs_path: "tasks/blocked/*|tasks/failed/*", session: "*"}
priority: -250
actions:
  - type: starlark
    script: |
      load("access.star", "how_to_move")
      load("tasks.star", "held_by", "named", "shorten", "tasks", "with_pointer")

      me, my_id = event.session_id, event.shell_id or event.session_id
      reminders = db.table("reminders")

      def knows_of(task):
          unread = db.table("messages").query(where={"session_id": me, "state": "pending", "task": task["id"], "from": "ragtime"}, limit=1)
          return not unread and not task.get("landing", {}).get("step")

      def remind(id):
          agents.nudge(my_id, 'You still hold task %s. If it is finished, run: %s\n' % (id, how_to_move(event, my_id, id, "done")) +
              'If not, go on with it, or say why you cannot in its "notes" and move it to tasks/blocked/.',
              cause=("tasks", id), as_long_as={"state": "active", "owner": me})

      def turn_ended():
          before = (reminders.get(my_id) or {}).get("turns", {})
          turns = {}  # how many turns have ended on each task, counting no further than matters
          for id in [task["id"] for task in held_by(event.shell_id, me) if knows_of(task)]:
              turns[id] = min(before.get(id, 0) + 1, 2)
              if id not in before:
                  remind(id)
              elif before[id] == 1:
                  notify("%s was reminded of %s, and stopped again without finishing it%s" % (me, named(tasks().get(id)), ": " + event.text if event.text else ""), session=me,
                      cause=("tasks", id), as_long_as={"state": "active", "owner": me})
          if turns:
              reminders.upsert(my_id, {"turns": turns})
          else:
              reminders.delete(my_id)

      if event.event_type == "agent-exit":
          reminders.delete(my_id)
      elif event.event_type == "stop" or event.event_type == "interrupt" and event.tool_response:  # an API error, and not the human's Esc
          turn_ended()
      elif (event.before or {}).get("state") == "active":
          task = tasks().get(event.id) or {"id": event.id}
          notes = ": " + shorten(task["notes"], 200) if task.get("notes") else ""
          notify(with_pointer("%s moved %s to %s%s" % (me, named(task), task.get("state"), notes), task), session=me, as_long_as={"state": task.get("state")})
tests:
  - name: one reminder, then the human, then silence
    agents: [{name: w1}]
    steps:
      - {write: tasks/active/a.json, body: {}, as: w1}
      - {event: stop, as: w1, expect: {nudges: [{to: w1, text: You still hold task a}], notices: []}}
      - {event: stop, as: w1, with: {text: "Cents or euros?"}, expect: {nudges: [], notices: ["finishing it: Cents or euros?"]}}
      - {event: stop, as: w1, expect: {nudges: [], notices: []}}
      - {move: tasks/active/a.json, to: tasks/done/a.json, as: w1}
      - {event: stop, as: w1, expect: {nudges: [], records: {reminders: {id-w1: null}}}}

  - name: with no mount, it names what works
    agents: [{name: w1, access: command}]
    steps:
      - {write: tasks/active/a.json, as: w1}
      - {event: stop, as: w1, expect: {nudges: [{to: w1, text: "run: rt tool move tasks/active/a.json tasks/done/"}]}}

  - name: a reminder goes with its task
    agents: [{name: w1}]
    steps:
      - {write: tasks/active/a.json, as: w1}
      - {event: stop, as: w1}
      - {move: tasks/active/a.json, to: tasks/pending/, expect: {waiting: []}}

  - name: an API error ends a turn too, but Esc is the human's own doing
    agents: [{name: w1}]
    steps:
      - {write: tasks/active/a.json, as: w1}
      - {event: interrupt, as: w1, expect: {nudges: []}}
      - {event: interrupt, as: w1, with: {tool_response: overloaded}, expect: {nudges: [{to: w1, text: You still hold task a}]}}
      - {event: interrupt, as: w1, with: {tool_response: overloaded}, expect: {notices: [w1 was reminded of task a]}}

  - name: no reminder of a task that the agent has yet to hear of
    agents: [{name: w1, state: working}]
    steps:
      - {write: tasks/pending/a.json, body: {}}
      - {event: command, with: {command: task-give, args: {id: a, session: w1}}}
      - {event: stop, as: w1, expect: {nudges: []}}

  - name: the human hears of a task that an agent gives up
    agents: [{name: w1}]
    steps:
      - {write: tasks/active/a.json, body: {notes: no API key}, as: w1}
      - move: tasks/active/a.json
        to: tasks/blocked/a.json
        as: w1
        expect: {notices: ["w1 moved task a to blocked: no API key"]}
