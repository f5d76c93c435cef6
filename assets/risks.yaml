# How the facts that builtin:landing-hold judges are found. Paths are matched in lower case, unless a pattern says otherwise.

# A test is a file with such a name, or any file in such a folder.
test_name: '^(tests?|conftest)\.|^tests?[_-]|[._-](tests?|test-d|spec|unittest|tst)\.[a-z]+$|\.(bats|t|feature)$'
test_class: '[a-z0-9](Tests?|Spec|IT)\.(java|kt|scala|groovy|cs|fs|swift|php|m)$' # in its own case
test_folder: '(^|/)(tests?|spec|__tests__|__snapshots__|testdata|e2e|[^/]+[._-]tests?)/'
# The line that names a test.
test_start: '^\s*((async |pub )*(def|fn|func) |(it|test|describe)\b)'
# Rust keeps tests in the file that they test. This is the line that git names for a change among them.
test_module: '^(pub(\(crate\))? )?mod tests?\b'

# Neither code nor tests.
prose: '\.(md|mdx|rst|adoc|lock|sum)$|(^|/)(readme|license|changelog|changes)[^/]*$|-lock\.(json|yaml)$|^docs?/'
# A line that does nothing, so that a test which is commented out counts as removed.
idle: '^\s*($|//|/\*|\*( |/|$)|#( |$|[^\[!a-z])|-- )'
# A line that tests nothing by itself: brackets, the import of a name, or in Rust a condition for ignoring a test.
scaffold:
  - '^[\s()\[\]{},;]*$'
  - '^\s*(from [\w.]+ import \w|import [\w.]+\s*$|(import .*|\}) from ["'']|use [\w:]+.*;)'
  - '^\s*#\[cfg_attr\(.*\bignore\b'

skips:
  - '\.Skip(f|Now)?\(($|\D)'
  - '//go:build ignore'
  - '\b(it|test|describe|context|suite)(\.\w+|\(.*\))*\.(skip|only|todo|fixme|failing|skipIf)\s*[(.`]'
  - '(^\s*[\w.]*|[^\w.)])\w+\.(skip|only|todo|fixme|failing|skipIf|skipTest)\s*(`|\(($|\D))'
  - '^\s*(x(it|test|describe|context)|f(it|describe))[ (]+["''`]'
  - '\{\s*(skip|only|todo)\s*:\s*(true|["''])'
  - 'pytest\.(mark\.)?(skip|xfail|importorskip)|raise (unittest\.)?SkipTest'
  - '@(unittest\.)?(skip|expectedFailure)'
  - '@(Disabled|Ignore)\b'
  - '^\s*(skip|pending)( +["'']|$)'
  - 'markTestSkipped|GTEST_SKIP|XCTSkip|\[Ignore|Skip = "'
# A test that is there already runs less often if it gains such a line, or is moved to such a folder.
constraint: '^//go:build '
unrun_folder: '(^|/)(testdata|fixtures|\.[^/]+|_[^_/][^/]*)/'
rust_skip: '^\s*#\[ignore'

# Where a runner's settings choose the tests: in a file with such a name, a line with a key and those indented below it.
# What is below a line that matches `unless` is about something else.
runners:
  - files: '^(jest|playwright|cypress)\.config\.|^package\.json$'
    keys: '\b(test(PathIgnorePatterns|Match|Regex|NamePattern|Ignore|Dir)|modulePathIgnorePatterns|roots|passWithNoTests|grep(Invert)?|(excludeS|s)pecPattern)["'']?\s*:'
  - files: '^(vite(st)?\.(config|workspace)|karma\.conf|ava\.config)\.|^\.mocharc'
    keys: '\b(include|exclude|files|spec|ignore|f?grep|invert|dry-?[rR]un|testNamePattern|passWithNoTests)["'']?\s*:'
    unless: '^\s*(coverage|optimizeDeps|deps|esbuild|typecheck|plugins|build|server|ssr)\s*:'
  - files: '^(\.?pytest\.(ini|toml)|pyproject\.toml|tox\.ini|setup\.cfg)$'
    keys: '^\s*(addopts|testpaths|norecursedirs|python_(files|classes|functions))\s*[=:]'
  - files: '^conftest\.py$'
    keys: '^\s*collect_ignore|^def pytest_(ignore_collect|collection_modifyitems|runtest_makereport)'
  - files: '^(cargo|nextest)\.toml$'
    keys: '^(autotests|test)\s*=\s*false|^default-(filter|members)\b'
  - files: '^\.rspec$'
    keys: '--(tag|(exclude-)?pattern|example|dry-run)'
  - files: '^phpunit\.xml|^pom\.xml$|^build\.gradle'
    keys: '<(testsuite |groups|skipTests|maven\.test\.skip|testFailureIgnore)|\b(excludeTestsMatching|ignoreFailures)\b'

# Files that say how work is judged, or that have programs run by themselves.
settings:
  - '(^|/)\.ragtime/'
  - '(^|/)\.(worktreeinclude|lfsconfig|gitmodules)$'
  - '^\.(github/(workflows|actions)|gitea/workflows|forgejo/workflows|gitlab/ci|circleci|buildkite|woodpecker)/'
  - '^(\.gitlab-ci|\.travis|\.drone|\.woodpecker|azure-pipelines|bitbucket-pipelines)\.ya?ml$|(^|/)jenkinsfile$'
  - '(^|/)\.(husky|githooks|git-hooks|claude/hooks)/'
  - '(^|/)(\.pre-commit-config\.yaml|\.?lefthook\.ya?ml|\.claude/settings[^/]*\.json)$'
# A line that names a release of an action, a hook or a language. To change only its number is no change of settings.
# A commit's id is no such number, since it can be that of anybody's fork.
release:
  - '^[\s-]*(uses: *[\w./-]+@|rev: *|[\w-]*version: *)["'']?v?\d{1,3}(\.\d{1,3})*["'']?\s*$'
  - '^[\s-]*([\w-]*version|go|node|python|ruby|rust\w*|toolchain|java|php): *\[?( *["'']?(\^|nightly-\d{4}-\d\d-)?\d{1,3}(\.(\d{1,3}|x))*["'']?,?)+ *\]?\s*$'
# One in a list of them, which may grow.
release_item: '^\s*- ["'']?\d{1,2}(\.(\d{1,3}|x)){0,2}["'']?\s*$'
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
