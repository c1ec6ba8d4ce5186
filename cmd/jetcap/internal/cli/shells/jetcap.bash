# Completion of jetcap in bash. In ~/.bashrc: source <(jetcap completion bash)

_jetcap() {
	# Bash splits words at = and :, so join again those with no space between.
	local line=${COMP_LINE:0:COMP_POINT} word i
	local -a words=()
	for ((i = 0; i <= COMP_CWORD; i++)); do
		if ((i == 0)) || [[ $line == [[:space:]]* ]]; then words+=(""); fi
		line=${line#"${line%%[![:space:]]*}"}
		words[-1]+=${line:0:${#COMP_WORDS[i]}}
		line=${line:${#COMP_WORDS[i]}}
	done
	words=("${words[@]//[\'\"]/}")

	# A reply replaces only $2, the value's end after any colon.
	local value=${words[-1]} paths _
	[[ $value != --*=* ]] || value=${value#*=}
	local kept=${value%"$2"}
	COMPREPLY=()
	{
		read -r paths
		while IFS=$'\t' read -r word _; do
			[[ $word != "$value"* ]] || COMPREPLY+=("${word#"$kept"}")
		done
	} < <("${1/#\~/$HOME}" __complete "${words[@]:1}" 2>/dev/null)

	if [[ $paths == folders ]]; then
		compopt -o dirnames
	elif [[ $paths == files && ${#COMPREPLY[@]} == 0 ]]; then
		compopt -o default
	elif [[ $paths == files && -z $kept ]]; then
		compopt -o filenames
		mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$2")
	fi
}

complete -F _jetcap jetcap
