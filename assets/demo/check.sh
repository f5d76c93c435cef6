# The shop's check: every link in the menu leads to a page.
. "$DEMO/common.sh"

beats 3
for page in $(sed 's/.*href="\([^"]*\)".*/\1/' menu.html); do
	[ -f "$page" ] || { echo "menu.html: there is no page $page" && exit 1; }
	echo "ok  $page"
done
