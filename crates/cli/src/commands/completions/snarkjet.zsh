#compdef snarkjet
# Completes snarkjet in zsh. In ~/.zshrc, after compinit: eval "$(snarkjet completions zsh)"
_snarkjet() {
    local -a found whole open
    found=(${(f)"$($words[1] __complete "${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
    if (($#found)); then
        found=(${${found%$'\t'}/$'\t'/:})
        whole=(${found:#[^:]#=:*}) open=(${(M)found:#[^:]#=:*})
        _describe snarkjet whole -- open -S ''
    else
        compset -P '-*='
        _files
    fi
}
if [[ $funcstack[1] = _snarkjet ]]; then
    _snarkjet "$@"
else
    compdef _snarkjet snarkjet
fi
