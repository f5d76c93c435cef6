# A pane's own bash reads this in place of ~/.bashrc, which may replace PROMPT_COMMAND.
if [[ -r ~/.bashrc ]]; then . ~/.bashrc; fi
. {{shells}}/shims.sh
[[ ${PROMPT_COMMAND-} == *{{prompt}}* ]] || PROMPT_COMMAND=${PROMPT_COMMAND:+$PROMPT_COMMAND$'\n'}{{prompt}}

__ragtime_debug() {
	local first=${1%% *}
	case ${1#exec } in bash | bash\ -[il] | /bin/bash | '$SHELL'* | '"$SHELL"'*) export PROMPT_COMMAND ;; esac # for one more bash
	# bash shows a command with its alias expanded, and env keeps that from happening twice.
	if [[ $first != *=* ]] && alias -- "$first" &>/dev/null; then __ragtime_typed "env $1"; else __ragtime_typed "$1"; fi
}
[[ -n $(trap -p DEBUG) ]] || trap '__ragtime_debug "$BASH_COMMAND" "$_"' DEBUG # the last word keeps $_ as it was
