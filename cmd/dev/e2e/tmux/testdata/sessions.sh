t new -d -n unnamed cat
t new-session -d -s w -n edit -x 100 -y 30 -P
t new -d -s web.app -n serve cat
try new -d -s w
for name in w web =web =web_app 'w*p' nope w:edit w:nope; do try has-session -t "$name"; done
t ls -F '#S #{session_windows} #{session_attached}'
t new-window -t w -n logs -P cat
t neww -d -t w:5 -n five -P -F '#S #I #W' cat
t neww -d -t w: -n two cat
try neww -t w:5 cat
windows made
t select-window -t w:fi
t rename-window -t w:0 -- '-a #S'
windows selected
for target in w w: w:! w:+ w:-2 'w:^' 'w:$' w:logs.0 web "$(t display -p -t w:1 '#{window_id}')" "$(t display -p -t w:2 '#{pane_id}')"; do
  t display-message -p -t "$target" '#S:#I.#P'
done
t swap-window -d -s w:5 -t w:0
t kill-window -t w:two
t lsw -a -F '#S:#I #W #{window_active}' -f '#{!=:#S,0}'
t display -p -t w '#{?#{==:#S,w},yes#,really,no} ## #{=2:window_name} #{=-2:window_name} #{m:f*,#W} #{||:0,#I} #{&&:1,1} 100%%'
t kill-session -t web
try has -t web
try kill-pane -t w:0.7
t show -gv history-limit >/dev/null
t show -g base-index

# A session ends with its command, however that ends, unless it is told to remain.
t new -d -s job 'read line; exit 3'
t new -d -s kept 'read line; exit 4' \; set-option -w remain-on-exit on
t send -t job Enter \; send -t kept Enter
while t has -t job 2>/dev/null; do sleep 0.02; done
# Debian's tmux can miss the end of a command while it updates utmp, so it is told to look again.
until [ "$(t display -p -t kept '#{pane_dead} #{pane_dead_status}')" = '1 4' ]; do kill -s CHLD "$(t display -p -t kept '#{pid}')"; sleep 0.02; done
t respawn-pane -t kept 'echo again; cat'
await kept again
t ls -F '#S'
