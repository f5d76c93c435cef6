# For bash and zsh. Start-up files and version managers put other folders first on the PATH, so this puts the shim of
# each agent CLI ahead of the CLI again. It looks only when the PATH has changed, or $1 names the CLI.
__ragtime_shims() {
	local program shim rest dir seen=${__ragtime_path-}
	[[ $PATH == "$seen" ]] || seen=
	for program in {{programs}}; do
		[[ -z $seen || ${1-} == *"$program"* ]] || continue
		shim={{shims}}/$program rest=$PATH:
		while [[ -n $rest ]]; do
			dir=${rest%%:*} rest=${rest#*:}
			[[ -f $dir/$program && -x $dir/$program ]] || continue
			if [[ $dir != "$shim" ]]; then
				rest=:$PATH:
				rest=${rest//":$shim:"/:}
				PATH=$shim${rest%:}
			fi
			break
		done
	done
	__ragtime_path=$PATH
}

# A resume runs what was typed, since a wrapper may have chosen the CLI's account or model.
__ragtime_typed() {
	__ragtime_shims "$1"
	if [[ ${#1} -lt 1000 ]]; then export RAGTIME_TYPED="$$ $1"; else unset RAGTIME_TYPED; fi
}

# Before each prompt. A login profile may have set the PATH anew, as Debian's does. And only the shell knows its
# directory by the name that the user gave it, which a split is to keep.
__ragtime_prompt() {
	local bin={{bin}} dir=${PWD//[[:cntrl:]]/}
	[[ :$PATH: == *":$bin:"* ]] || PATH=$bin:$PATH
	__ragtime_shims
	printf '\033]7;file://%s\a' "${dir//\%/%25}"
}
