# Holds risky work for the human, though `review` is off. It guards against the common cheats, and is no proof.
# docs/checks.md lists the facts. What it puts in `landing.risks` becomes the task's `held`. If it fails, the task is held for that.
name: builtin:landing-hold
priority: -240  # before builtin:landing-work sends the saved task on
match:
  - {event: job-exit, queue: worktree/**}
  - {event: record-change, table: tasks, changed: returned}
  - {event: record-change, table: tasks, changed: landing, vfs_path: tasks/*/*}  # the rule that returned it may write `landing` next
actions:
  - type: starlark
    script: |
      load("landing.star", "settings", "with_landing")
      load("tasks.star", "change", "some", "tasks")

      def risks(facts, at_red):
          """at_red has the task's edits to tests as they were when the check or CI last returned it."""
          tests, code = facts["tests"], facts["code"]
          tests_shrink = tests["removed"] > tests["added"] and code["removed"] <= code["added"]
          edited = [path for path, edit in facts.get("test_edits", {}).items() if at_red != None and at_red.get(path) != edit]
          return [text % some(names, 5) for text, names in [
              ("it takes more out of tests than it puts in: %s", tests_shrink and facts.get("shrunk")),
              ("it skips or singles out tests: %s", facts.get("skips")),
              ("it changes existing tests after they failed it: %s", edited),
              ("it changes what the check, the setup or a git filter runs: %s", facts.get("judges")),
              ("it changes the settings of CI, hooks, git or Ragtime: %s", facts.get("settings")),
              ("it adds what looks like a key or an .env: %s", facts.get("secrets")),
              ("it adds a file over 10 MB: %s", facts.get("large")),
              ("it adds a link out of the tree: %s", facts.get("links")),
              ("it has source that git hides as binary: %s", facts.get("disguised")),
              ("it touches what land.hold lists: %s", facts.get("listed")),
          ] if names]

      saved = event.event_type == "job-exit"  # a change that a job's end causes has event.job too
      task = tasks().get(event.job["data"]["id"] if saved else event.id) or {}
      work = task.get("landing")
      if not work:
          return
      if saved:
          facts = (event.job.get("result") or {}).get("facts")
          if facts and work.get("job") == event.job["id"] and settings(task["project"]).get("hold") != False:
              change(task, {"landing": with_landing(task, risks=risks(facts, work.get("at_red")), test_edits=facts.get("test_edits"))})
      elif (task.get("returned") or {}).get("reason") in ("check", "ci"):
          change(task, {"landing": with_landing(task, at_red=work.get("test_edits", {}))})
tests:
  - name: work that shrinks the tests and not the code waits for the human
    agents: [{name: w, project: /shop, worktree: /w}]
    steps:
      - {write: tasks/active/a.json, as: w}
      - {event: job-exit, with: {job: {result: {branch: rt/task/a, base: b0}}}}
      - {move: tasks/active/a.json, to: tasks/done/, as: w}
      - event: job-exit
        with: {job: {result: {branch: rt/task/a, base: b0, commit: c1, diffstat: {files: 1},
          facts: {tests: {added: 1, removed: 9}, code: {added: 1, removed: 1}, shrunk: [a_test.go], test_edits: {a_test.go: x}}}}}
        expect: {files: {landing/review/a.json: {held: ["it takes more out of tests than it puts in: a_test.go"]}}}
