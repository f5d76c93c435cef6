# Plans the demo's work, and then tells what is going on.
. ./common.sh

# caption TITLE LINE... must fit the pane, which may have only 4 rows of 52 columns.
caption() {
	printf '\033[?25l%s' "$gap$bold$1$plain"
	gap='

'
	shift
	printf '\n%s' "$@"
}

# plan ID TITLE NEWS NEED... writes a task. NEWS is what its worker tells the next.
plan() {
	id=$1 title=$2 news=$3 needs=
	shift 3
	for need; do needs="$needs${needs:+, }\"$need\""; done
	save "tasks/inbox/$id.json" "{\"title\": \"$title\", \"news\": \"$news\", \"needs\": [$needs]}"
	planned="$planned $id"
}

await() { until "$@"; do beats 1; done; }
finished() { [ "$(count $(ls tasks/done))" -ge "$1" ]; }
died() {
	for dead in $(ls agents); do
		[ "$(field state "$(cat "agents/$dead/status.json")")" = exited ] && return
	done
	return 1
}

caption "Ragtime: three workers, twelve tasks, one crash" \
	"The workers are scripted: no model, key or network." \
	"All that they do is ls, cat, mv and echo." \
	"${dim}ctrl-c leaves at any time.$plain"
beats 8

caption "1/6  A task is a file" \
	"$dim\$ echo '{\"title\": \"Cart\", \"needs\": [\"api\"]}' \\$plain" \
	"$dim    > tasks/inbox/cart.json$plain" \
	"Its folder is its state. The sidebar follows."
plan schema "Database schema" "ids are UUIDs"
plan design "Page designs" "colours are in theme.css"
plan ci "Build pipeline" "run make check first"
beats 2
plan api "Product API" "prices are in cents" schema
plan auth "Sessions" "tokens last an hour" schema
plan pages "Storefront" "use the Card component" design
beats 2
plan cart "Shopping cart" "carts outlive logins" api pages
plan search "Search" "the index builds itself" api
plan login "Login page" "it returns to ?next=" auth pages
beats 2
plan checkout "Checkout" "test cards work" cart login
plan docs "User guide" "the guide is in docs/" search ci
plan release "Release 1.0" "shipped!" checkout docs
beats 5

caption "2/6  mv is a claim" \
	"ready/ shows the tasks whose needs are done." \
	"The workers race to mv one into tasks/active/." \
	"Exactly one wins, and then it alone owns the task."
for id in $planned; do mv "tasks/inbox/$id.json" tasks/pending/; done
await finished 3
beats 2

caption "3/6  A message is a file too" \
	"echo into messages/NAME/inbox/ reaches that worker." \
	"It moves to read/ once the worker has it. A real" \
	"agent gets it between turns, never in a dialog."
await died

caption "4/6  ${red}$dead has just died" \
	"It held the cart task, which went straight back to" \
	"pending/ for another to take. A claim lasts as long" \
	"as its process: there is no timeout to wait for."
await finished 9

caption "5/6  The others carry on" \
	"release needs checkout, which needed the cart." \
	"Nothing starts early, and nothing is done twice." \
	"The status bar keeps the count."
await finished 12

caption "6/6  ${green}12 of 12 done, with nobody stepping in" \
	"Look around: ${bold}ctrl-b b$plain board, ${bold}ctrl-b m$plain messages," \
	"${bold}ctrl-b c$plain a shell (cd \$RAGTIME_FS), ${bold}ctrl-b ?$plain keys." \
	"Press ${bold}Enter$plain here to leave."
[ -z "$DEMO_WATCHED" ] || read -r _
