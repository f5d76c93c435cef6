# Shared by the demo's scripts. Paths are relative to the root of the tree.

if [ -e "$RAGTIME_FS/tasks" ]; then
	cd "$RAGTIME_FS" || exit
	save() { echo "$2" >"$1"; }
else # no FUSE here, so rt fs stands in for the mount
	ls() { rt fs ls "$@"; }
	cat() { rt fs cat "$@"; }
	mv() { rt fs mv "$@"; }
	save() { echo "$2" | rt fs write "$1"; }
fi

if [ -z "$NO_COLOR" ]; then
	bold=$(printf '\033[1m') dim=$(printf '\033[2m') plain=$(printf '\033[m')
	red=$(printf '\033[31m') green=$(printf '\033[32m') cyan=$(printf '\033[36m')
fi

# beats N lets time pass, so that a person can follow.
beats() {
	left=$1
	while [ $((left -= 1)) -ge 0 ]; do sleep "$DEMO_BEAT"; done
}

# field NAME JSON prints a string field of a record, which has a line for each.
field() {
	case $2 in *"\"$1\": \""*)
		rest=${2#*"\"$1\": \""}
		echo "${rest%%\"*}"
		;;
	esac
}

count() { echo $#; }
