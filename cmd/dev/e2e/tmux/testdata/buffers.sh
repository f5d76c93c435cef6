t start-server \; new -d -s w -x 60 -y 20 "printf '\033[?2004h'; stty raw -echo; echo ready; head -c 28 | od -An -c >pasted; echo done; cat"
await w ready
try show-buffer
t set-buffer -b named -- '-a b'
printf 'one\ntwo\n' | t load-buffer -
t paste-buffer -p -t w
t paste-buffer -d -b named -t w
try paste-buffer -b named -t w
printf 'file' >file
t load-buffer -b file file \; paste-buffer -d -b file -t w
await w done
cat pasted
t capture-pane -t w -E 0
t save-buffer -
t delete-buffer
t show-buffer

t wait-for -S early
t wait-for early
t wait-for late &
t wait-for -S late
wait

t splitw -h -l 20 -t w cat \; splitw -v -l 5 cat
for side in left '{right}' '{top-right}' bottom-right '{bottom}'; do
  t display -p -t "w:.$side" '#P #{pane_right},#{pane_bottom} #{pane_at_left}#{pane_at_top}#{pane_at_right}#{pane_at_bottom} #{pane_in_mode}'
done
t set -w -t w remain-on-exit on \; send-keys -t w.2 C-d
is w.2 '#{pane_dead}' 1
t display -p -t 'w.{last}' '#P'
[ "$(t display -p -t w.1 '#{pane_tty}')" = "/dev/$(ps -o tty= -p "$(t display -p -t w.1 '#{pane_pid}')")" ] || exit 1
t new -d -s other cat \; rename-session -t other new.name
try rename-session -t new_name w
t ls -F '#S #{b:session_path}' -f '#{==:#S,new_name}' | sed "s/${PWD##*/}/here/"
t kill-pane -a -t w.1
t lsp -t w -F '#P #{pane_width}'
