# A scripted stand-in for a coding agent. It knows the tree through ls, cat, mv
# and echo alone, and where an agent would work, it sleeps.
. ./common.sh

me=$RAGTIME_SESSION
say() { printf '\n%s' "$*"; }

read_mail() {
	for file in $(ls "messages/$me/inbox"); do
		mail=$(cat "messages/$me/inbox/$file")
		mv "messages/$me/inbox/$file" "messages/$me/read/"
		say "$cyan✉ $(field from "$mail"): $(field text "$mail")$plain"
	done
}

# tell ID TEXT writes to the next worker that is alive.
tell() {
	for step in 0 1; do
		peer=script-$(((${me##*-} + step) % 3 + 1))
		[ "$(field state "$(cat "agents/$peer/status.json")")" = exited ] && continue
		say "$dim\$ echo … > messages/$peer/inbox/$1.json$plain"
		save "messages/$peer/inbox/$1.json" "{\"text\": \"$2\"}"
		return
	done
}

work_on() {
	task=$(cat "tasks/active/$1.json")
	say "$bold$(field title "$task")$plain "
	for step in 1 2 3 4 5 6 7 8; do
		beats 1
		printf '▪'
		case $1:$step:$task in
		*'"attempts"'*) ;;
		cart:5:*)
			say "${red}Crashing on purpose, with the task in hand.$plain"
			kill -KILL $$
			;;
		esac
	done
	read_mail
	say "$dim\$ mv tasks/active/$1.json tasks/done/$plain"
	mv "tasks/active/$1.json" tasks/done/
	say "$green✓ $1 is done$plain"
	tell "$1" "$(field news "$task")"
}

claim() {
	for file in $(ls ready); do
		case $(cat "ready/$file" 2>/dev/null) in
		*'"attempts"'*) beats 8 ;; # leave it in view for a moment
		esac
		if mv "ready/$file" tasks/active/ 2>/dev/null; then
			say "$dim\$ mv ready/$file tasks/active/$plain"
			work_on "${file%.json}"
			return
		fi
		say "$dim\$ mv ready/$file …$plain another was faster"
	done
}

printf '\033[?25l%s' "${dim}A shell script, standing in for an agent.$plain"
while :; do
	read_mail
	claim
	beats 1
done
