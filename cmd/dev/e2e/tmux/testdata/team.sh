# The calls with which Claude Code gives two teammates a pane each.
lead=$(t new -d -s w -n lead -x 200 -y 50 -P -F '#{pane_id}' -- cat)
t select-pane -t "$lead" -T lead
window=$(t display-message -t "$lead" -p '#{window_id}')
teammate() {
  t set-option -p -t "$1" window-style bg=default,fg=blue
  t set-option -p -t "$1" pane-border-style fg=blue
  t set-option -p -t "$1" pane-active-border-style fg=blue
  t select-pane -t "$1" -T "$2"
  t set-option -p -t "$1" pane-border-format '#[fg=blue,bold] #{pane_title} #[default]'
  t set-option -p -t "$1" remain-on-exit failed
  t respawn-pane -k -t "$1" -- "cd $PWD && env WHO=$2 sh -c 'echo I am \$WHO; cat'"
  await "$1" "I am $2"
}
alice=$(t split-window -d -t "$lead" -h -l 70% -P -F '#{pane_id}' -- cat)
teammate "$alice" alice
bob=$(t split-window -d -t "$alice" -v -P -F '#{pane_id}' -- cat)
teammate "$bob" bob
panes spawned
t select-layout -t "$window" main-vertical
t resize-pane -t "$lead" -x 30%
t list-panes -t "$window" -F '#T #{pane_width} #{pane_left}'
t display-message -p -t "$bob" '#{client_termtype}	#{allow-passthrough}	#{pane_left}	#{status}	#{status-position}	#{window_bigger}	#{client_control_mode}'
t set-option -w -t "$window" pane-border-status top
t kill-pane -t "$bob"
t list-panes -t "$window" -F '#T'
