#compdef jetcap
# Completion of jetcap in zsh. In ~/.zshrc, after compinit: source <(jetcap completion zsh)

_jetcap() {
	local -a lines choices
	local line ret=1
	lines=("${(@f)$("${${(Q)words[1]}/#\~/$HOME}" __complete "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)}")
	[[ $PREFIX != --*=* ]] || compset -P 1 '*='
	for line in "${(@)lines[2,-1]}"; do
		line=${${line//:/\\:}%$'\t'}
		choices+=("${line/$'\t'/:}")
	done
	(( $#choices )) && _describe choice choices && ret=0
	case $lines[1] in
	files) _files && ret=0 ;;
	folders) _files -/ && ret=0 ;;
	esac
	return ret
}

if [[ $funcstack[1] == _jetcap ]]; then
	_jetcap "$@" # read from $fpath
else
	compdef _jetcap jetcap
fi
