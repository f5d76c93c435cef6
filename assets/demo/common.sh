# Shared by the demo's scripts.

if [ -z "$NO_COLOR" ]; then
	bold=$(printf '\033[1m') dim=$(printf '\033[2m') plain=$(printf '\033[m')
	red=$(printf '\033[31m') green=$(printf '\033[32m') yellow=$(printf '\033[33m')
fi

# beats N lets time pass, if a person is there to follow.
beats() {
	left=${DEMO_WATCHED:+$1}
	while [ $((left -= 1)) -ge 0 ]; do sleep 0.4; done
}

# field NAME JSON prints a string field of a record, which has a line for each.
field() {
	case $2 in *"\"$1\": \""*)
		rest=${2#*"\"$1\": \""}
		printf '%s\n' "${rest%%\"*}"
		;;
	esac
}

# has FIELD JSON
has() { case $2 in *"\"$1\":"*) ;; *) false ;; esac }

# await ID FIELD returns when the rules have given a task that field.
await() { until has "$2" "$(rt task show "$1" --json 2>/dev/null)"; do sleep 0.2; done; }

landed() { for awaited; do rt fs wait "tasks/done/$awaited.json" >/dev/null; done; }
