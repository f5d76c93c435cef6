#!/bin/sh
# Installs the agent CLIs at the tested versions, or with LATEST=1 at the newest, then runs the tests that drive them,
# in a network namespace that has only loopback. Needs Node.js 22 or later. Arguments go to `go test`.
set -eu
cd "$(dirname "$0")/../../../.."

missing=
for program in bwrap fusermount3 gh git go node npm socat tmux unshare; do
	command -v $program >/dev/null || missing="$missing $program"
done
if [ -n "$missing" ]; then
	echo "make test-agents needs these programs, which are not on the PATH:$missing" >&2
	exit 1
fi
if [ "$(node -p 'parseInt(process.versions.node)')" -lt 22 ]; then
	echo "make test-agents needs Node.js 22 or later, and $(command -v node) is $(node --version)" >&2
	exit 1
fi

cache=${RAGTIME_AGENTS:-${XDG_CACHE_HOME:-$HOME/.cache}/ragtime/agents${LATEST:+-latest}}
packages=
for description in $(grep -l '^package:' assets/clis/*.yaml); do
	package=$(sed -n 's/^package: //p' "$description" | tr -d '"')
	version=$(sed -n 's/^tested: //p' "$description")
	[ -z "${LATEST:-}" ] || version=$(npm view "$package" version)
	packages="$packages $package@$version"
done

if [ "$(cat "$cache/installed" 2>/dev/null)" != "$packages" ]; then
	mkdir -p "$cache"
	# shellcheck disable=SC2086 # one word for each package
	npm install --prefix "$cache" --save-exact --engine-strict --no-audit --no-fund $packages
	echo "$packages" >"$cache/installed"
fi
ln -sf "$(node -p process.execPath)" "$cache/node_modules/.bin/node" # the tests would prefer an older one in /usr/bin

go list -tags agents -deps -test ./cmd/dev/e2e/realagents ./cmd/rt >/dev/null # downloads while there is a network
isolate='unshare --net'
[ "$(id -u)" = 0 ] || isolate="$isolate --mount --map-root-user"
# The tests themselves bound how many work at once, and in which order, so -parallel must let them all start.
RAGTIME_AGENTS=$cache exec $isolate go test -tags agents -count=1 -timeout 30m -parallel 100 ./cmd/dev/e2e/realagents "$@"
