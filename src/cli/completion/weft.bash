# shellcheck shell=bash
# Completion of weft for bash. The program itself says what may come next, and readline completes paths.

_weft() {
    # bash also cuts words at = and :, so the pieces that no space parts are joined again.
    local rest=${COMP_LINE:0:COMP_POINT} words=() piece index
    for ((index = 0; index <= COMP_CWORD; index++)); do
        piece=${COMP_WORDS[index]}
        [[ $index == 0 || $rest == [[:space:]]* ]] && words+=("")
        rest=${rest#"${rest%%[![:space:]]*}"}
        ((index == COMP_CWORD)) && piece=$rest
        rest=${rest#"$piece"}
        words[${#words[@]} - 1]+=${piece//[\"\'\\]/}
    done
    local word=${words[${#words[@]} - 1]} own=${2//[\"\'\\]/} kind candidate
    local before=$((${#word} - ${#own}))

    COMPREPLY=()
    {
        read -r kind _
        while IFS=$'\t' read -r candidate _; do COMPREPLY+=("${candidate:before}"); done
    } <<<"$("${words[0]/#\~\//$HOME/}" --complete "${words[@]:1}" 2>/dev/null)"
    # macOS's bash has no compopt, and then offers files wherever there is nothing else.
    [[ $kind == files ]] || compopt +o default 2>/dev/null
    [[ $kind != folders ]] || compopt -o dirnames 2>/dev/null
    return 0
}

complete -o default -F _weft weft
