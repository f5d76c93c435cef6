# Reads a task as people type it, and puts back the fields that are the rules' to keep.
name: builtin:task-fields
priority: -190  # after the task has been stored, and before the rules that keep its fields
match: {event: vfs-write, table: tasks}
actions:
  - type: starlark
    script: |
      load("tasks.star", "PRIORITIES", "change", "project_name", "tasks", "team_projects")

      task = None if event.undo else tasks().get(event.id)
      if not task:
          return
      old = event.before or {}

      # Only the rules set these. The second are words that a writer may have a use for.
      BOOKKEEPING = ("owner_id", "kept_for", "waiting_on", "stuck", "stuck_on", "attempts", "failure", "cost_before", "handed_over")
      EVERYDAY = ("branch", "commit", "diffstat", "landing", "landed", "landed_on", "returned", "flaky", "unchecked", "held", "pr", "delay", "cost_usd")

      def kept():
          """The rules' fields as they were. What the writer has put in one is not lost, but becomes user_commit and so on."""
          fields = {field: old.get(field) for field in BOOKKEEPING + EVERYDAY if field in old or field in task}
          written = [field for field in EVERYDAY if task.get(field) not in (None, old.get(field))]
          if written and json.decode(event.vfs_data).get("updated_at") in (None, old.get("updated_at")):  # else a copy, with the rules' values
              fields.update({"user_" + field: task[field] for field in written})
          return fields

      def names_tasks(value):
          ids = value if type(value) == "list" else [value]
          return ids and all([type(id) == "string" and tasks().get(id) for id in ids])

      def meant(field, value):
          """The field of Ragtime's that a name stands for, if any."""
          name = field.lower().replace("_", "").replace("-", "").replace(" ", "")
          if name in ("needs", "need", "dependson", "dependon", "depends", "dependency", "dependencies", "deps", "blockedby", "waitsfor"):
              return "needs"
          if name in ("requires", "prerequisites", "after") and value != old.get(field) and names_tasks(value):  # or else they mean something else
              return "needs"
          return name if name in ("title", "priority", "notes", "project") else None

      def priority(value):
          if type(value) == "int" and value >= 0:
              return value
          word = str(value).strip().lower()
          if word.removeprefix("p").isdigit() and len(word) < 4:
              return PRIORITIES[min(int(word.removeprefix("p")), len(PRIORITIES) - 1)]
          word = {"urgent": "critical", "blocker": "critical", "highest": "critical", "medium": "normal", "lowest": "low"}.get(word, word)
          if word and word not in PRIORITIES:
              reject("%s is not a priority: use critical, high, normal or low" % json.encode(value), code="invalid")
          return word or None

      def needs(value, field):
          if type(value) == "string":
              value = [id for id in value.split(",") if id.strip()]
          listed = value if type(value) == "list" else [value]
          if any([type(id) not in ("string", "int") for id in listed]):
              reject('%s must be a list of task ids, such as "needs": ["schema", "login"]' % field, code="invalid")
          names = [str(id).strip().split("/")[-1] for id in listed]
          return [in_its_case(name.removesuffix(".md" if name.endswith(".md") and not tasks().get(name) else ".json")) for name in names]

      def in_its_case(id):
          """Some tools write ids in capitals, and the names of their files in lower case."""
          if id == id.lower() or tasks().get(id):
              return id
          own = json.decode(event.vfs_data).get("id")
          return id.lower() if tasks().get(id.lower()) or type(own) == "string" and own != event.id and own.lower() == event.id else id

      def project(named):
          me = event.session_id
          if old.get("landing") and (me or not str(named).startswith("/")):  # its work is in that project's repository
              return old["project"]
          if old and not named:
              return old.get("project")
          if not named and me:
              return event.project or None
          if not named:  # the human's file stays as written, unless it must choose between teams
              here = event.project or (agents.get(event.shell_id) or {}).get("project")
              teams = team_projects() if here else []
              return here if here in teams and len(teams) > 1 else None
          if not me or named == old.get("project") or str(named).startswith("/"):
              return named
          # Any other word would keep the task from every team.
          for root in [event.project] + [session["project"] for session in agents.list()]:
              if project_name(root) == named:
                  return root
          reject("`project` decides which team gets a task, and no session is in %r: leave it out, or give a project's path" % (named,), code="invalid")

      fields = kept()
      for field, value in task.items():
          name = meant(field, value)
          if not name or value == None:
              continue
          if name != field:
              fields[field] = None
          if name == "needs":
              fields[name] = fields.get(name, []) + needs(value, field)
          elif name != field and task.get(name, value) != value:
              reject("the task has both %s and %s: keep only %s" % (field, name, name), code="invalid")
          elif name == "priority" and value != old.get(name):
              fields[name] = priority(value)
          else:
              fields[name] = value
      fields["project"] = project(fields.get("project"))
      if task.get("state") == "pending":
          fields["delay"] = None  # the edit may have mended it
      change(task, fields)
tests:
  - name: a priority is understood, or refused by name
    steps:
      - {write: tasks/inbox/a.json, body: {priority: urgent}, expect: {files: {tasks/inbox/a.json: {priority: critical}}}}
      - {write: tasks/inbox/a.json, body: {priority: "High "}, expect: {files: {tasks/inbox/a.json: {priority: high}}}}
      - {write: tasks/inbox/a.json, body: {Priority: P0}, expect: {files: {tasks/inbox/a.json: {priority: critical, Priority: null}}}}
      - {write: tasks/inbox/a.json, body: {priority: medium}, expect: {files: {tasks/inbox/a.json: {priority: normal}}}}
      - {write: tasks/inbox/a.json, body: {priority: 4}, expect: {files: {tasks/inbox/a.json: {priority: 4}}}}
      - {write: tasks/inbox/a.json, body: {priority: soon}, refused: '"soon" is not a priority'}
      - {write: tasks/inbox/a.json, body: {priority: low, PRIORITY: high}, refused: keep only priority}

  - name: so are needs
    steps:
      - {write: tasks/pending/t.json, body: {needs: a}, expect: {files: {tasks/pending/t.json: {needs: [a]}}, list: {ready: []}}}
      - {write: tasks/pending/t.json, body: {Needs: "a, b"}, expect: {files: {tasks/pending/t.json: {needs: [a, b], Needs: null}}}}
      - write: tasks/pending/t.json
        body: {depends_on: [a.json, tasks/done/b.json], needs: [7]}
        expect: {files: {tasks/pending/t.json: {waiting_on: [a, b, "7"], depends_on: null}}}
      - {write: tasks/pending/t.json, body: {dependencies: {a: 1}}, refused: 'dependencies must be a list of task ids, such as "needs"'}
      - {write: tasks/pending/a.json, body: {requires: a GPU}, expect: {files: {tasks/pending/a.json: {requires: a GPU, needs: null}}}}
      - {write: tasks/pending/t.json, body: {requires: [a]}, expect: {files: {tasks/pending/t.json: {waiting_on: [a], requires: null}}}}
      - {write: tasks/pending/t.json, body: {dependency: a.md}, expect: {files: {tasks/pending/t.json: {needs: [a]}}}}
      - {write: tasks/pending/t.json, body: {needs: [A, B]}, expect: {files: {tasks/pending/t.json: {needs: [a, B]}}}}
      - {write: tasks/pending/t-2.json, body: {id: T-2, needs: [T-1]}, expect: {files: {tasks/pending/t-2.json: {needs: [t-1]}}}}

  - name: a new body neither drops nor forges what the rules keep
    agents: [{name: w1, project: /shop}]
    steps:
      - {write: tasks/active/a.json, body: {title: A}, as: w1}
      - write: tasks/active/a.json
        body: {owner: w2, owner_id: x, attempts: 7, branch: main, commit: abc, landed: abc, cost_usd: 0, returned: {}}
        as: w1
        expect:
          files:
            tasks/active/a.json:
              {owner: w1, owner_id: id-w1, project: /shop, attempts: null, branch: null, commit: null, landed: null, cost_usd: null, returned: null}

  - name: a writer's own use of such a field is kept under another name, but not what a copy brings along
    steps:
      - write: tasks/inbox/a.json
        body: {commit: abc, landing: {page: /sale}}
        expect: {files: {tasks/inbox/a.json: {commit: null, landing: null, user_commit: abc, user_landing: {page: /sale}}}}
      - write: tasks/inbox/b.json
        body: {id: other, updated_at: 1, commit: abc}
        expect: {files: {tasks/inbox/b.json: {commit: null, user_commit: null}}}

  - name: an agent names only a project that someone is in
    agents: [{name: s, project: /shop}, {name: b, project: /blog}]
    steps:
      - {write: tasks/pending/a.json, body: {project: Online shop}, as: s, refused: leave it out}
      - {write: tasks/pending/a.json, body: {project: blog}, as: s, expect: {files: {tasks/pending/a.json: {project: /blog}}}}
