name: builtin:jobs
priority: -100
doc: |
  The programs that rules run in the background, such as a check: each one's `status.json` and `output.log`.
vfs:
  - root: jobs
    dyn_key: {source: jobs}
    files:
      - {name: status.json, source: job_status}
      - {name: output.log, source: job_output}
tests:
  - name: nothing can be written there
    steps:
      - {write: jobs/new.json, refused: not in a directory of records}
