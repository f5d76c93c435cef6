# Plans the demo's work, and then tells what is going on.
. "$DEMO/common.sh"

# caption TITLE LINE... must fit the pane, which may have only 4 rows of 52 columns.
caption() {
	printf '\033[?25l%s' "$gap$bold$1$plain"
	gap='

'
	shift
	printf '\n%s' "$@"
}

# plan ID TITLE NEEDS
plan() {
	rt task add "$2" --id "$1" --needs "$3" >/dev/null
	planned="$planned $1"
	beats 1
}

caption "Three workers, nine tasks, a conflict and a crash" \
	"The workers are scripts: no model, key or network." \
	"The repository, the merges and the check are real." \
	"${dim}ctrl-c leaves at any time.$plain"
beats 9

caption "1/6  Write the tasks" \
	"$dim\$ rt task add 'Add a cart' --needs products$plain" \
	"Each is a file, and its folder is its state." \
	"None starts before what it needs is on main."
plan products "List the products"
plan theme "Choose the colours"
plan about "Write the About page"
plan cart "Add a cart" products,theme,about
plan search "Add a search box" products,theme,about
plan help "Write the help page" cart
plan shipping "Work out shipping" cart
plan checkout "Take payments" search,shipping
plan release "Announce the opening" checkout,help
beats 3

caption "2/6  Each task gets its own branch" \
	"A worker edits its worktree and moves the task to" \
	"done/. Ragtime commits it, merges it, runs your" \
	"check, and only then moves main."
for id in $planned; do rt task move "$id" pending; done
landed products theme about
beats 2

caption "3/6  Two workers change the same line" \
	"The cart and the search box both go in the menu." \
	"Neither worker knows of the other." \
	"The first to finish lands."
await search attempts

caption "4/6  ${yellow}The second one conflicts" \
	"main is untouched. The task goes back to its author," \
	"with main merged in and the conflict marked." \
	"A failed check comes back the same way."
await checkout attempts

caption "5/6  ${red}A worker has just died" \
	"Its half-done work is saved on the task's branch." \
	"Another worker takes the task, and goes on from" \
	"there. Nothing is lost, and nothing is done twice."
landed release

caption "6/6  ${green}9 of 9 on main, with nobody stepping in" \
	"Look around: ${bold}ctrl-b b$plain board, ${bold}ctrl-b ?$plain all keys," \
	"${bold}ctrl-b c$plain a shell (git log, rt task show search)." \
	"Press ${bold}Enter$plain here to leave."
[ -z "$DEMO_WATCHED" ] || read -r _
