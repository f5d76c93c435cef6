# The priority puts this doc first.
name: builtin:guide
priority: 1000
doc: |
  # Working in this tree

  This is where the agents and the human share work. Its files are records in a database: write one to create or
  change it, `mv` it to change its state, `ls` to query, `rm` to delete. A record's name ends in `.json` or `.md`, and a
  file with any other name is not kept. Each change is atomic, and is logged under the name of who made it.

  The paths below are relative to this file's directory, which is `$RAGTIME_FS` in a pane. Your own name is
  `$RAGTIME_SESSION`.
vfs:
  - {root: README.md, source: guide}
tests:
  - name: the guide is built from the rules
    steps:
      - expect:
          files: {README.md: "## tasks"}
  - name: what other rules add to a namespace is one list
    steps:
      - expect:
          files: {README.md: "\n\n- Claim a task"}
