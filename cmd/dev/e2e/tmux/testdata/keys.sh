mkdir -p dir
t new -d -s w -n sh -x 30 -y 6 -c "$PWD/dir" -e GREETING=hello
await w '^\$'
t send-keys -t w 'echo $GREETING ' x BSpace '${PWD##*/}' C-m
await w 'hello dir'
is w '#{cursor_x},#{cursor_y}' 2,2
t capture-pane -p -t w
t display -p -t w '#{b:pane_current_path} #{pane_current_command}'

t neww -t w -n long sh -c 'seq 8; printf "%035d\n\033[1mend\033[m  \n" 7; cat'
await w end
for range in '' '-S -2' '-S - -E 0' '-S 2 -E 3' '-S -99 -E 99' -J; do echo "== $range"; t capture-pane -p -t w $range | sed 's/$/|/'; done
t display -p -t w '#{history_size}'
t clear-history -t w
t display -p -t w '#{history_size}'

t neww -t w -n raw 'stty raw -echo; echo ready; head -c 41 | od -An -c >keys; echo done; cat'
await w ready
t send-keys -t w Escape Tab Up C-c M-x F5 PPage Space return 'a\;' -l
t send-keys -t w -l Enter é
t send-keys -t w -H 00 7f
t send-keys -t w -N 7 z
await w done
cat keys
