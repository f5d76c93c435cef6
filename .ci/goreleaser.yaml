version: 2
project_name: ragtime
snapshot:
  version_template: '{{ .Env.DIST_VERSION }}'
builds:
  - main: ./cmd/rt
    binary: rt
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ['-s -w -X ragtime/cmd/app.version={{ .Version }}']
    goos: [linux, darwin]
    goarch: [amd64, arm64]
archives:
  - wrap_in_directory: true
    files:
      - README.md
      - docs
      - {src: bin/share, dst: share}
nfpms:
  - formats: [deb]
    maintainer: The Ragtime maintainers
    section: utils
    description: |
      Terminal multiplexer for coding agents
      Panes as in tmux, a git worktree for each agent, reviews, and a merge queue.
    recommends: [fuse3, 'git (>= 1:2.38)']
    contents:
      - {src: bin/share/man/man1/rt.1, dst: /usr/share/man/man1/rt.1}
      - {src: bin/share/bash-completion/completions/rt, dst: /usr/share/bash-completion/completions/rt}
      - {src: bin/share/zsh/site-functions/_rt, dst: /usr/share/zsh/vendor-completions/_rt}
      - {src: bin/share/fish/vendor_completions.d/rt.fish, dst: /usr/share/fish/vendor_completions.d/rt.fish}
      - {src: README.md, dst: /usr/share/doc/ragtime/README.md}
      - {src: docs, dst: /usr/share/doc/ragtime/docs, type: tree}
