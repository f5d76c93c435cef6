named() { name=$1; shift; t select-pane -t "$(t split-window -P -F '#{pane_id}' "$@" cat)" -T "$name"; }
t new -d -s w -n main -x 120 -y 40 cat \; select-pane -T a
named b -h -t w
named e -f -l 5 -t w
named c -v -l 10 -t w.1
named d -d -b -h -l 25% -t w.0
panes split
t resize-pane -t w.0 -x 20
t resize-pane -t w.2 -y 12
t resize-pane -t w.1 -R 7
panes resized
t select-pane -t w.1 \; select-pane -R \; select-pane -l
t swap-pane -t w -D
panes swapped
t swap-pane -d -s w.0 -t w.4
t rotate-window -t w
panes rotated
t kill-pane -t w.4
t break-pane -d -s w.0 -n out
t select-layout -t w:0 even-vertical
t lsp -s -t w -F '#I.#P #T'
t join-pane -h -l 30 -s w:out -t w:0.1
t lsp -s -t w -F '#I.#P #T #{pane_width} #{pane_active}'
t resize-pane -Z -t w.1
t display -p -t w '#{window_zoomed_flag} #F #{pane_width}x#{pane_height}'
try respawn-pane -t w.1 cat
