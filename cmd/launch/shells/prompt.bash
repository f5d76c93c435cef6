# Any bash in a pane runs this before each prompt, as its PROMPT_COMMAND.
__ragtime_status=$?
declare -F __ragtime_shims >/dev/null || . {{shells}}/shims.sh
__ragtime_shims
# What the user has added would mean nothing to another shell.
[[ $PROMPT_COMMAND == {{prompt}} ]] || export -n PROMPT_COMMAND RAGTIME_WAS_PROMPT_COMMAND
return $__ragtime_status
