# The demo's team. A real one would say `run: claude` or `run: codex`.
land:
  branch: main
  check: sh "$DEMO/check.sh"
  confine: false  # no agent wrote this check, and the demo must run where nothing can be confined
agents:
  - name: guide
    run: sh "$DEMO/guide.sh"
  - name: worker
    count: 3
    run: [sh, -c, 'exec sh "$DEMO/worker.sh"']
    worktree: true
