# How the facts that builtin:landing-hold judges are found. Paths are matched in lower case, unless a pattern says otherwise.

# A test is a file with such a name, or any file in such a folder.
test_name: '^(tests?|conftest)\.|^tests?[_-]|[._-](tests?|spec|unittest|tst)\.[a-z]+$|\.(bats|t|feature)$'
test_class: '[a-z0-9](Tests?|Spec|IT)\.(java|kt|scala|groovy|cs|fs|swift|php|m)$' # in its own case
test_folder: '(^|/)(tests?|spec|__tests__|__snapshots__|testdata|e2e|[^/]+[._-]tests?)/'
# Rust keeps tests in the file that they test. This is the line that git names for a change among them.
test_module: '^(pub(\(crate\))? )?mod tests?\b'

# Neither code nor tests.
prose: '\.(md|mdx|rst|adoc|lock|sum)$|(^|/)(readme|license|changelog|changes)[^/]*$|-lock\.(json|yaml)$|^docs?/'
# A line that does nothing, so that a test which is commented out counts as removed.
idle: '^\s*($|//|/\*|\*( |/|$)|#( |$|[^\[!a-z])|-- )'

skips:
  - '\.Skip(f|Now)?\('
  - '//go:build ignore'
  - '\.(skip|only|todo|fixme|failing|skipIf|skipTest)\s*[(.`]'
  - '^\s*(x(it|test|describe|context)|f(it|describe))[ (]+["''`]'
  - '\{\s*(skip|only|todo)\s*:\s*(true|["''])'
  - 'pytest\.(mark\.)?(skip|xfail)'
  - '@(unittest\.)?(skip|expectedFailure)'
  - '@(Disabled|Ignore)\b'
  - '^\s*(skip|pending)( +["'']|$)'
  - 'markTestSkipped|GTEST_SKIP|XCTSkip|\[Ignore|Skip = "'
rust_skip: '^\s*#\[ignore'

# Files that say how work is judged, or that have programs run by themselves.
settings:
  - '(^|/)\.ragtime/'
  - '(^|/)\.(worktreeinclude|lfsconfig)$'
  - '^\.(github/(workflows|actions)|gitea/workflows|forgejo/workflows|gitlab/ci|circleci|buildkite|woodpecker)/'
  - '^(\.gitlab-ci|\.travis|\.drone|\.woodpecker|azure-pipelines|bitbucket-pipelines)\.ya?ml$|(^|/)jenkinsfile$'
  - '(^|/)\.(husky|githooks|git-hooks|claude/hooks)/'
  - '(^|/)(\.pre-commit-config\.yaml|\.?lefthook\.ya?ml|\.claude/settings[^/]*\.json)$'
# A line that names a release of an action, a hook or a language. To change only its number is no change of settings.
# A commit's id is no such number, since it can be that of anybody's fork.
release: '^[\s-]*(uses: *[\w./-]+@|rev: *|[\w-]*version: *)["'']?v?\d{1,3}(\.\d{1,3})*["'']?\s*$'
attributes: '(^|\s)[-!]?filter\b' # a line of .gitattributes

secret_name: '(^|/)(\.env(\.[^/]+)?|id_(rsa|dsa|ecdsa|ed25519)|\.netrc|\.pypirc|\.git-credentials)$|\.(env|p12|pfx)$'
not_secret: 'example|sample|template|\.dist$|\.defaults?$'
# Each starts with plain text, which makes it quick to look for.
secrets:
  - '-----BEGIN [A-Z ]*PRIVATE KEY'
  - 'AKIA[0-9A-Z]{16}'
  - 'gh[pousr]_[A-Za-z0-9]{36}'
  - 'github_pat_\w{60}'
  - 'glpat-[\w-]{20}'
  - 'sk-((ant|proj)-[\w-]{40}|[A-Za-z0-9]{48})'
  - 'sk_live_[A-Za-z0-9]{24}'
  - 'xox[bap]-[0-9]{8}[\w-]{16}'
  - 'AIza[\w-]{35}'
  - 'npm_[A-Za-z0-9]{36}'
