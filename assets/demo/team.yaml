# The demo's team. A real one would say `run: claude` or `run: codex`.
agents:
  - name: guide
    run: sh guide.sh
  - name: script
    count: 3
    run: sh worker.sh
