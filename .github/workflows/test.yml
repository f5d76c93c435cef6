name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Install what the tests drive
        if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y ed fish fuse3 git-crypt tmux vim zsh
      - name: Install what the tests drive
        if: runner.os == 'macOS'
        run: brew install coreutils fish git-crypt tmux
      # With CI set, a skipped test would fail. These runners skip, and name, what needs root or macFUSE.
      - name: Test
        run: env -u CI make test
