# Any bash in a pane runs this before each prompt, as its PROMPT_COMMAND.
__ragtime_status=$?
declare -F __ragtime_prompt >/dev/null || . {{shells}}/shims.sh
__ragtime_prompt
export -n PROMPT_COMMAND # what the user has added would mean nothing to another program
return $__ragtime_status
