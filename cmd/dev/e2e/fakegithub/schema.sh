#!/bin/sh
# Fetches GitHub's GraphQL schema, against which the tests validate every query. Needs npm.
set -eu
cache=${XDG_CACHE_HOME:-$HOME/.cache}/ragtime/github-schema
mkdir -p "$cache"
npm install --prefix "$cache" --save-exact --ignore-scripts --no-audit --no-fund @octokit/graphql-schema@16.0.0
