#!/bin/sh
# Made mid-work.tar.gz: what an rt of format 2, given as $1, left when it was stopped with work of every kind under way.
# The test unpacks it into a folder whose path is as long as $top's, so that paths in the database can be replaced in place.
set -eu
top=/tmp/ragtime-mid-work-000000000000000000000000000000000000000000 out=$PWD/mid-work.tar.gz
export HOME=/tmp/ragtime-mid-work-home SHELL=/bin/sh
mkdir $top $HOME $HOME/bin
ln -s "$1" $HOME/bin/rt
export PATH=$HOME/bin:/usr/bin:/bin
trap 'rt stop; rm -rf $top $HOME' EXIT
await() { until rt task show "$1" --json | grep -q "$2"; do sleep 0.1; done; }
begin() {
	rt task add "Task $1" --id "$1" --state pending
	rt task give "$1" "$2"
	await "$1" '"worktree"'
	echo "$1" >"../shop.worktrees/$2/$1"
}

git config --global user.name User
git config --global user.email user@example.invalid
git init -q --template= -b main $top/shop
cd $top/shop
mkdir .ragtime
cat >.ragtime/team.yaml <<'END'
land:
  branch: main
  review: true
  check: echo checking; while [ -e ../../hold ]; do sleep 0.1; done; test ! -e red
agents:
  - {name: w, count: 2, run: sleep 100000, worktree: true}
END
git add .
git commit -qm Start
touch $top/hold
rt trust
rt up

begin checked w-1
rt task move checked done
await checked '"log"'
begin queued w-1
rt task move queued done
await queued '"files": 1'
begin red w-1
rt task move red done
await red '"files": 1'
begin reviewed w-1
rt fs mv tasks/active/reviewed.json landing/review/
await reviewed '"files": 1'
begin active w-2
(cd ../shop.worktrees/w-2 && git add . && git commit -qm 'Begin it' && echo more >uncommitted)

rt new --name solo --run 'sleep 100000' 'Work alone'
printf 'one\ntwo\n' >../shop.worktrees/solo/alone
echo '{"for": "solo", "file": "alone", "line": 2, "text": "Why two?"}' | rt fs write review-notes/open/why.json
until rt fs cat review-notes/open/why.json | grep -q quote; do sleep 0.1; done
rt new --name dropped --run 'sleep 100000' 'Try something'
echo tried >../shop.worktrees/dropped/tried
rt discard dropped

rt stop
rm $top/hold
mkdir $top/home
cp -R $HOME/.ragtime/ragtime.db $HOME/.ragtime/jobs $top/home
tar -C $top --owner=0 --group=0 -czf "$out" .
