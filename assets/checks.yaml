# What a check may touch besides its own tree. docs/checks.md explains the lists.
#
# A path starts with / or with a variable. One whose variable is not set, and has no default here, is passed over.
# $CACHE is the system's folder for caches: $XDG_CACHE_HOME or ~/.cache, and ~/Library/Caches on macOS.
defaults:
  XDG_CACHE_HOME: $HOME/.cache
  XDG_CONFIG_HOME: $HOME/.config
  XDG_DATA_HOME: $HOME/.local/share
  XDG_STATE_HOME: $HOME/.local/state
  CARGO_HOME: $HOME/.cargo
  GOPATH: $HOME/go
  GOCACHE: $CACHE/go-build
  GOMODCACHE: $GOPATH/pkg/mod
  GRADLE_USER_HOME: $HOME/.gradle
  npm_config_cache: $HOME/.npm

# `setup` runs again when a file that matches `manifests` differs from the one that it ran on.
#
# A cache may be written. It must exist for that, so it is made if the commit has one of the tool's manifests or the
# tool is on the PATH. A folder ends in /. List no folder that has settings, or programs that the user runs.
tools:
  - name: go
    manifests: [go.mod, go.sum, go.work, go.work.sum]
    caches: [$GOCACHE/, $GOMODCACHE/, $GOPATH/pkg/sumdb/]
  - {name: golangci-lint, caches: [$CACHE/golangci-lint/, $GOLANGCI_LINT_CACHE/]}
  - {name: staticcheck, caches: [$CACHE/staticcheck/]}
  - name: cargo
    manifests: [Cargo.toml, Cargo.lock, rust-toolchain, rust-toolchain.toml]
    caches: [$CARGO_HOME/registry/, $CARGO_HOME/git/, $CARGO_HOME/.package-cache, $CARGO_HOME/.package-cache-mutate, $CARGO_TARGET_DIR/]
  - name: npm
    manifests: [package.json, package-lock.json, npm-shrinkwrap.json, .npmrc, .nvmrc, .node-version, "*.prisma", "**/patches/*.patch"]
    caches: [$npm_config_cache/_cacache/, $npm_config_cache/_logs/, $NPM_CONFIG_CACHE/_cacache/, $NPM_CONFIG_CACHE/_logs/, $CACHE/node-gyp/]
  - name: pnpm
    manifests: [pnpm-lock.yaml, pnpm-workspace.yaml]
    caches: [$CACHE/pnpm/, $PNPM_HOME/store/, $XDG_DATA_HOME/pnpm/store/, $XDG_STATE_HOME/pnpm/]
    macos: [$HOME/Library/pnpm/store/]
  - name: yarn
    manifests: [yarn.lock, .yarnrc, .yarnrc.yml]
    caches: [$CACHE/yarn/, $YARN_CACHE_FOLDER/, $HOME/.yarn/berry/]
    macos: [$CACHE/Yarn/]
  - {name: bun, manifests: [bun.lock, bun.lockb], caches: [$HOME/.bun/install/cache/]}
  - {name: deno, manifests: [deno.json, deno.jsonc, deno.lock], caches: [$CACHE/deno/, $DENO_DIR/]}
  - name: pip
    manifests: [pyproject.toml, setup.py, setup.cfg, "*requirements*.txt", "*requirements*.in", "**/requirements/*.txt", "constraints*.txt",
      "pylock*.toml", .python-version, environment.yml, environment.yaml]
    caches: [$CACHE/pip/, $PIP_CACHE_DIR/]
  - {name: uv, manifests: [uv.lock], caches: [$XDG_CACHE_HOME/uv/, $UV_CACHE_DIR/]}
  - {name: poetry, manifests: [poetry.lock], caches: [$CACHE/pypoetry/cache/, $CACHE/pypoetry/artifacts/]}
  - {name: pipenv, manifests: [Pipfile, Pipfile.lock], caches: [$CACHE/pipenv/]}
  - {name: pdm, manifests: [pdm.lock], caches: [$CACHE/pdm/]}
  - {name: bundle, manifests: [Gemfile, Gemfile.lock, "*.gemspec", .ruby-version], caches: [$HOME/.bundle/cache/]}
  - {name: composer, manifests: [composer.json, composer.lock], caches: [$CACHE/composer/]}
  - {name: mvn, manifests: [pom.xml], caches: [$HOME/.m2/repository/]}
  - name: gradle
    manifests: [build.gradle, build.gradle.kts, settings.gradle, settings.gradle.kts, gradle.lockfile, libs.versions.toml]
    caches: [$GRADLE_USER_HOME/caches/, $GRADLE_USER_HOME/daemon/, $GRADLE_USER_HOME/native/, $GRADLE_USER_HOME/notifications/,
      $GRADLE_USER_HOME/workers/, $GRADLE_USER_HOME/.tmp/]
  - name: dotnet
    manifests: ["*.csproj", "*.fsproj", packages.lock.json, Directory.Packages.props]
    caches: [$HOME/.nuget/packages/, $XDG_DATA_HOME/NuGet/]
  - {name: mix, manifests: [mix.exs, mix.lock], caches: [$HOME/.hex/packages/, $HOME/.hex/cache.ets]}
  - {name: dart, manifests: [pubspec.yaml, pubspec.lock], caches: [$HOME/.pub-cache/hosted/, $HOME/.pub-cache/_temp/]}
  - {name: swift, manifests: [Package.swift, Package.resolved], caches: [$CACHE/org.swift.swiftpm/, $CACHE/clang/]}
  - {name: zig, manifests: [build.zig.zon], caches: [$XDG_CACHE_HOME/zig/]}
  - {name: ccache, caches: [$CACHE/ccache/, $CCACHE_DIR/]}
  - {name: sccache, caches: [$CACHE/sccache/, $SCCACHE_DIR/]}
  - {name: mise, manifests: [mise.toml, .mise.toml, .tool-versions], caches: [$CACHE/mise/]}
  - {name: other, manifests: ["*.lock", pixi.toml, Podfile, conanfile.py, conanfile.txt, vcpkg.json, flake.nix]}

# Caches that stay from one check to the next though they have no CACHEDIR.TAG: among installed packages, and among temporary files.
keep: ["**/node_modules/.cache", "**/node_modules/.vite", "**/site-packages/**/__pycache__"]
keep_temporary: [/jest_*, /node-compile-cache, /v8-compile-cache-*, /tsx-*]

# Each of these may be written, unless it holds the project, the user's home or Ragtime's.
temporary: [/tmp, /var/tmp, /dev/shm, $TMPDIR]
macos_temporary: [$TMPDIR/../C] # where the compilers keep their modules

# On Linux, no other device can be opened.
devices: [/dev/null, /dev/zero, /dev/full, /dev/random, /dev/urandom, /dev/tty, /dev/ptmx, /dev/pts]
macos_devices: [/dev/fd, /dev/dtracehelper]

# Where it may connect to sockets that it did not make: to look up names and users, to log, and to reach a local database.
sockets:
  - /run/nscd
  - /run/systemd/resolve
  - /run/systemd/userdb
  - /run/systemd/journal
  - /var/lib/sss/pipes
  - /run/postgresql
  - /run/mysqld
  - /run/redis
  - /tmp/.s.PGSQL.5432
  - /tmp/mysql.sock
  - /var/run/mDNSResponder
  - /var/run/syslog

# Neither a check nor a setup reads these.
credentials:
  - $HOME/.ssh
  - $HOME/.gnupg
  - $GNUPGHOME
  - $HOME/.password-store
  - $XDG_DATA_HOME/keyrings
  - $XDG_DATA_HOME/kwalletd
  - $HOME/Library/Keychains
  - $HOME/.git-credentials
  - $XDG_CONFIG_HOME/git/credentials
  - $XDG_CACHE_HOME/git/credential
  - $XDG_CONFIG_HOME/gh
  - $GH_CONFIG_DIR
  - $XDG_CONFIG_HOME/hub
  - $XDG_CONFIG_HOME/glab-cli
  - $HOME/.aws
  - $HOME/.azure
  - $XDG_CONFIG_HOME/gcloud
  - $XDG_CONFIG_HOME/doctl
  - $XDG_CONFIG_HOME/rclone
  - $XDG_CONFIG_HOME/op
  - $XDG_CONFIG_HOME/sops
  - $HOME/.oci
  - $HOME/.fly/config.yml
  - $HOME/.kube
  - $HOME/.docker/config.json
  - $XDG_CONFIG_HOME/containers/auth.json
  - $HOME/.vault-token
  - $HOME/.terraformrc
  - $HOME/.terraform.d/credentials.tfrc.json
  - $HOME/.pgpass
  - $HOME/.pypirc
  - $HOME/.gem/credentials
  - $XDG_CACHE_HOME/huggingface/token
  - $HOME/.bash_history
  - $HOME/.zsh_history
  - $XDG_DATA_HOME/fish/fish_history
  - $HOME/.mozilla
  - $XDG_CONFIG_HOME/google-chrome
  - $XDG_CONFIG_HOME/chromium
  - $XDG_CONFIG_HOME/BraveSoftware
  - $HOME/Library/Cookies
  - $HOME/Library/Application Support/Google/Chrome
  - $HOME/Library/Application Support/Firefox
  - $HOME/.claude
  - $HOME/.claude.json
  - $CLAUDE_CONFIG_DIR
  - $HOME/.codex
  - $CODEX_HOME
  - $HOME/.gemini
  - $HOME/.qwen
  - $HOME/.copilot
  - $XDG_CONFIG_HOME/github-copilot
  - $HOME/.pi
  - $XDG_DATA_HOME/opencode
  - $HOME/.ragtime

# Of what git does not track in the user's checkout, only these may be read, and folders with programs on the PATH.
installed: [node_modules, .venv, venv, vendor, __pycache__, "*.pyc", "*.o"]

# Logins to package registries, which a setup reads and a check does not.
logins: [$HOME/.netrc, $CARGO_HOME/credentials, $CARGO_HOME/credentials.toml, $XDG_CONFIG_HOME/pypoetry/auth.toml,
  $XDG_CONFIG_HOME/composer/auth.json, $HOME/.composer/auth.json]

# Settings that tools cannot do without. Each counts as a login only if it matches `login`.
settings: [$HOME/.npmrc, $HOME/.yarnrc, $HOME/.yarnrc.yml, $HOME/.bunfig.toml, $XDG_CONFIG_HOME/pip/pip.conf, $HOME/.pip/pip.conf,
  $XDG_CONFIG_HOME/uv/uv.toml, $HOME/.bundle/config, $HOME/.m2/settings.xml, $GRADLE_USER_HOME/gradle.properties, $HOME/.nuget/NuGet/NuGet.Config]
login: '(?i)_auth|token|password|secret|://[^/\s]+@|BUNDLE_\w+__\w+: "?\S+:'

# A confined program is not given these variables.
withheld: [SSH_AUTH_SOCK, SSH_AGENT_PID, GPG_AGENT_INFO, DBUS_SESSION_BUS_ADDRESS, TMUX, TMUX_PANE, RAGTIME_SOCKET, RAGTIME_FS, RAGTIME_HOME]

# These tell of one terminal or login, so a check does not wait for them after a restart.
passing: [_, __*, PWD, OLDPWD, SHLVL, LINES, COLUMNS, "PS[1-4]", PROMPT*, HIST*, LS_COLORS, TERM*, COLOR*, SSH_*, GPG_*, TMUX*, STY, WINDOW*,
  ZELLIJ*, DISPLAY, WAYLAND_DISPLAY, XAUTHORITY, DBUS_*, XDG_SESSION_*, XDG_SEAT*, XDG_VTNR, XDG_ACTIVATION_TOKEN, DESKTOP_*, SESSION_MANAGER,
  GNOME_*, GIO_*, KDE_*, KONSOLE_*, VTE_*, SWAYSOCK, I3SOCK, HYPRLAND_*, INVOCATION_ID, JOURNAL_STREAM, MANAGERPID*, SYSTEMD_EXEC_PID,
  MEMORY_PRESSURE_*, MOTD_SHOWN, SECURITYSESSIONID, LaunchInstanceID, XPC_*, ITERM_*, LC_TERMINAL*, KITTY_*, ALACRITTY_*, WEZTERM_*, GHOSTTY_*,
  VSCODE_*, GIT_ASKPASS, WT_*, WSL_INTEROP, STARSHIP_*, ATUIN_*, P9K_*, _P9K_*, FNM_MULTISHELL_PATH, DIRENV_*, MANPATH, INFOPATH, FPATH]
