version: "2"
run:
  build-tags: [agents, soak]
linters:
  default: standard
  enable: [copyloopvar, depguard, errorlint, misspell, nolintlint, unconvert, usetesting, wastedassign]
  settings:
    misspell:
      ignore-rules: [cancelled]
    usetesting:
      os-mkdir-temp: false # a socket's path must be shorter than t.TempDir's
      context-background: false
    depguard:
      rules:
        term:
          files: ["${base-path}/term/**", "!$test"]
          deny:
            - {pkg: ragtime/mux, desc: term knows nothing of the rest}
            - {pkg: ragtime/score, desc: term knows nothing of the rest}
        mux:
          files: ["${base-path}/mux/**", "!$test"]
          deny:
            - {pkg: ragtime/score, desc: mux and score meet only in cmd/server}
        score:
          files: ["${base-path}/score/**", "!$test"]
          deny:
            - {pkg: ragtime/mux, desc: mux and score meet only in cmd/server}
        core:
          files: ["${base-path}/term/**", "${base-path}/mux/**", "${base-path}/score/**", "!$test"]
          deny:
            - {pkg: ragtime/cmd, desc: declare a small interface}
            - {pkg: ragtime/rules, desc: declare a small interface}
            - {pkg: ragtime/tui, desc: declare a small interface}
        rules:
          files: ["${base-path}/rules/**", "!$test"]
          deny:
            - {pkg: ragtime/cmd, desc: have cmd/server pass it in}
            - {pkg: ragtime/mux, desc: have cmd/server pass it in}
            - {pkg: ragtime/tui, desc: have cmd/server pass it in}
        # Within cmd, the order is repo < work < team < verbs and tui < server.
        repo:
          files: ["${base-path}/cmd/repo/**", "!$test"]
          deny:
            - {pkg: ragtime/cmd/work, desc: cmd/repo knows no tasks}
            - {pkg: ragtime/cmd/app, desc: cmd/repo knows no tasks}
            - {pkg: ragtime/score, desc: cmd/repo knows no tasks}
        below-team:
          files: ["${base-path}/cmd/repo/**", "${base-path}/cmd/work/**", "!$test"]
          deny:
            - {pkg: ragtime/cmd/team, desc: have cmd/server pass it in}
        services:
          files: ["${base-path}/cmd/repo/**", "${base-path}/cmd/work/**", "${base-path}/cmd/team/**", "!$test"]
          deny:
            - {pkg: ragtime/cmd/command, desc: a service takes a work.Caller and returns a result; only verbs print}
            - {pkg: ragtime/cmd/verbs, desc: a service takes a work.Caller and returns a result; only verbs print}
            - {pkg: ragtime/tui, desc: a service takes a work.Caller and returns a result; only verbs print}
        server:
          files: ["${base-path}/cmd/repo/**", "${base-path}/cmd/work/**", "${base-path}/cmd/team/**", "${base-path}/cmd/verbs/**", "${base-path}/tui/**", "!$test"]
          deny:
            - {pkg: ragtime/cmd/server, desc: cmd/server starts the parts; none of them calls it}
        wiring:
          files: ["!**/cmd/server/*.go", "!$test"]
          deny:
            - {pkg: ragtime/tui$, desc: only cmd/server imports the UI}
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [ragtime]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
