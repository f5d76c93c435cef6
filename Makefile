PREFIX  ?= /usr/local
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)

# Tools are pinned here, so that their dependencies stay out of go.mod.
LINT       = go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
ACTIONLINT = go run github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
GORELEASER = go run github.com/goreleaser/goreleaser/v2@v2.17.0

.PHONY: build run demo test test-git test-agents soak bench lint docs picture extras install uninstall dist clean

build:
	CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X ragtime/cmd/app.version=$(VERSION)' -o bin/rt ./cmd/rt

run: build
	@bin/rt

demo: build
	@bin/rt demo

# The end-to-end tests build rt themselves, which go's cache of results cannot see.
test:
	go test -json -count=1 -timeout 40m $(TESTFLAGS) ./... | go run ./cmd/dev/testreport

# Runs the tests that drive git, with the git at the path GIT. REFS=reftable needs git 2.45 or later.
GIT ?= $(shell command -v git)
test-git:
	bin=$$(mktemp -d) && trap 'rm -r "$$bin"' EXIT && ln -s '$(GIT)' "$$bin/git" && export PATH="$$bin:$$PATH" && git version && \
	$(if $(REFS),GIT_DEFAULT_REF_FORMAT=$(REFS)) go test -json -count=1 -p 1 -timeout 20m ./cmd/repo/... ./cmd/work | go run ./cmd/dev/testreport

# Installs the agent CLIs from npm, and runs them offline against a mock model.
# LATEST=1 takes the newest versions, and UPDATE=1 rewrites the table in docs/clis.md.
test-agents:
	cmd/dev/e2e/realagents/run.sh

# SOAK=1h sets how long.
soak:
	go test -count=1 -timeout 0 -tags soak -v ./cmd/dev/e2e/soak

# RELEASED=PATH names an earlier binary to measure beside.
bench: build
	go run ./cmd/dev/bench -rt bin/rt -released '$(abspath $(RELEASED))' $(SUITES)

lint:
	go vet -tags agents,soak ./...
	$(LINT) run
	$(ACTIONLINT)

docs:
	go run ./cmd/dev/manual pages docs

picture: build
	go run ./cmd/dev/picture -size 104x34 "wait:=======" save:docs/ragtime.svg -- rt demo
	go run ./cmd/dev/picture -size 104x31 wait:reduce "type:/sum ===" keys:enter \
		"type:cA cart of free samples would ship for nothing too. Test for no items." keys:enter wait:you: \
		keys:esc "wait:esc back" save:docs/review.svg -- sh cmd/dev/picture/review.sh
	go build -o bin/standin ./cmd/dev/e2e/standin
	go run ./cmd/dev/picture -size 104x17 wait:AGENTS "keys:ctrl-b O" "wait:[+]40(?s:.*)[+]34(?s:.*)allow once" save:docs/overview.svg \
		keys:esc "keys:ctrl-b b" wait:checking save:docs/board.svg -- sh cmd/dev/picture/team.sh '$(CURDIR)/bin/standin'
	go run ./cmd/dev/picture -size 104x24 wait:AGENTS "keys:ctrl-b a" "type:Fix the cart's total when it is empty" wait:empty save:docs/new-agent.svg \
		keys:esc "keys:ctrl-b ?" wait:Split save:docs/keys.svg -- sh cmd/dev/picture/team.sh '$(CURDIR)/bin/standin'

# The man page and completions.
extras:
	go run ./cmd/dev/manual extras bin/share

# Only bash expands the tilde in PREFIX=~/.local.
install uninstall: target = $(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))
install: build extras
	install -d '$(target)/bin'
	install -m 755 bin/rt '$(target)/bin/rt'
	for file in $$(cd bin && find share -type f); do \
		install -d '$(target)'/$${file%/*} && install -m 644 bin/$$file '$(target)'/$$file || exit; \
	done

uninstall: extras
	for file in bin/rt $$(cd bin && find share -type f); do rm -f '$(target)'/$$file; done

# Archives and a .deb in dist/. Nothing is published.
# Between tags the version counts commits, so that apt takes a later build for an upgrade.
dist: extras
	version=$$(git describe --tags --exact-match 2>/dev/null || \
		echo $$(git describe --tags --abbrev=0 2>/dev/null || echo 0.0.0)+$$(git rev-list --count HEAD).$$(git rev-parse --short HEAD)); \
	DIST_VERSION=$${version#v} $(GORELEASER) release --config .ci/goreleaser.yaml --snapshot --clean

clean:
	rm -rf bin dist
