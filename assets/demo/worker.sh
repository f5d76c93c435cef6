# A scripted stand-in for a coding agent. It takes a task, edits its worktree and moves the
# task to done/. It never runs git.
. "$DEMO/common.sh"

say() { printf '\n%s' "$*"; }

# think N shows that time is passing.
think() {
	printf ' '
	for _ in $(seq "$1"); do
		beats 1
		printf '%s' "$dim▪$plain"
	done
}

# append FILE LINE
append() {
	printf '%s\n' "$2" >>"$1"
	say "$green+ $2$plain $dim$1$plain"
}

link() { append menu.html "<a href=\"$1.html\">$2</a>"; }

mend() {
	say "${yellow}It came back: a conflict in menu.html$plain"
	beats 3
	say "$(sed -n '/^<<<<<<</,/^>>>>>>>/p' menu.html | sed 's/^\([<>]\{7\}\) .*/\1/')"
	beats 8
	kept=$(grep '^<a ' menu.html)
	printf '%s\n' "$kept" >menu.html
	say "${green}Mended: the menu keeps both links.$plain"
	beats 3
}

work() {
	case $id in help | shipping) think 18 ;; *) think 5 ;; esac
	case $id in
	theme) append theme.css 'body { color: navy }' ;;
	checkout)
		if [ ! -f checkout.html ]; then
			append checkout.html "<h1>$title</h1>"
			beats 3
			say "${red}Crashing on purpose, with the work half done.$plain"
			kill -KILL $$
		fi
		say "checkout.html is here, half done. Going on."
		think 8
		append checkout.html '<button>Pay</button>'
		;;
	*) append "$id.html" "<h1>$title</h1>" ;;
	esac
	# The story needs these two to start from the same menu, and to finish in this order.
	case $id in
	cart) beats 2 && link cart Cart && await search branch ;;
	search) beats 2 && link search Search && landed cart ;;
	esac
	beats 3
}

finish() {
	say "$dim\$ mv tasks/active/$id.json tasks/done/$plain"
	if [ -e "$RAGTIME_FS/tasks" ]; then
		mv "$RAGTIME_FS/tasks/active/$id.json" "$RAGTIME_FS/tasks/done/"
	else # there is no FUSE here
		rt task move "$id" done
	fi
}

printf '\033[?25l%s' "${dim}A shell script, standing in for an agent.$plain"
while task=$(rt task next --wait); do
	id=$(field id "$task") title=$(field title "$task")
	say ""
	say "$bold$title$plain ${dim}on $(field branch "$task")$plain"
	if has returned "$task"; then mend; else work; fi
	finish
done
