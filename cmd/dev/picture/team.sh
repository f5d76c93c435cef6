# Sets the scene for the guides' pictures: a shop, and three of the tests' stand-ins that work on its tasks.
# $1 is the stand-in, which obeys the orders in a task's body.
set -e
mkdir -p ~/bin ~/shop/.ragtime
ln -s "$1" ~/bin/claude
PATH=~/bin:$PATH
cd ~/shop
git init -q -b main
echo '<h1>The shop</h1>' >index.html
cat >.ragtime/team.yaml <<'END'
land: {branch: main, check: "if [ -e search.html ]; then sleep 600; fi", confine: false}
agents:
  - {name: worker, count: 3, run: claude, worktree: true, dispatch: true}
END
git add .
git -c user.name=Ragtime -c user.email=ragtime@localhost commit -qm 'Open the shop'
rt trust >/dev/null
rt up >/dev/null 2>&1

# work AGENT ID TITLE LINES ORDERS has an agent write a page, and then obey more orders.
work() {
	rt sh wait "$1" --state idle
	rt task add "$3" --id "$2" --body "$(printf 'Do this.\nrun: seq %s >%s.html\n%b' "$4" "$2" "$5")" >/dev/null
	rt task give "$2" "$1" >/dev/null
}

work worker-1 products 'List the products' 48 'run: rt task move products done'
rt fs wait tasks/done/products.json >/dev/null
work worker-1 search 'Add a search box' 31 'usage: 22 0.62\nrun: rt task move search done'
rt fs wait landing/checking/search.json >/dev/null
work worker-2 checkout 'Replace the old checkout' 40 'usage: 41 2.10\nask: rm -rf build/'
work worker-3 login 'Add a login page' 34 'usage: 12 0.34\nthink: sleep 600'
rt task add 'Work out shipping' --id shipping --state pending --needs checkout >/dev/null
rt task add 'Announce the opening' --state pending --needs shipping,login >/dev/null
rt sh wait worker-2 --state needs-you
exec rt sh attach worker-3
