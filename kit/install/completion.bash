# shellcheck shell=bash
# Completion for cacheduel. It asks the program, so it knows whatever that build has.

_cacheduel() {
    local program=$1 current=$2 previous=$3 command=${COMP_WORDS[1]} words=
    if ((COMP_CWORD == 1)); then
        words=$("$program" --help | sed -n 's/^  \([a-z+]*\) .*/\1/p')
    elif [[ $current == -* ]]; then
        words=$("$program" "$command" --help 2>/dev/null | sed -n 's/^  \(--[a-z-]*\).*/\1/p')
    elif [[ $previous == --preset ]]; then
        words="quick full"
    elif [[ $previous == --decimal ]]; then
        words="point comma"
    elif [[ $previous == --format ]]; then
        words="csv markdown gbench callgrind folded"
    elif [[ $previous != -* && $command =~ ^(list|check|run|analyze|replay|new)$ ]]; then
        words=$("$program" list | sed -n 's/^\([a-z]*\): .*/\1/p')
        [[ $command != new ]] || words+=" duel layout"
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _cacheduel cacheduel
