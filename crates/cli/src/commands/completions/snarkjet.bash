# Completes snarkjet in bash. In ~/.bashrc: eval "$(snarkjet completions bash)"
_snarkjet() {
    local line=${COMP_LINE:0:COMP_POINT} words word
    # Not COMP_WORDS, which is also split at each `=`.
    read -ra words <<<"$line"
    [[ $line = *[[:space:]] ]] && words+=("")
    COMPREPLY=()
    while IFS=$'\t' read -r word _; do
        [[ $word = *= ]] || word=${word#*=}
        COMPREPLY+=("$word")
    done < <("$1" __complete "${words[@]:1}" 2>/dev/null)
    if [[ ${COMPREPLY[*]} = *= ]]; then
        compopt -o nospace 2>/dev/null
    fi
}
complete -o default -F _snarkjet snarkjet
