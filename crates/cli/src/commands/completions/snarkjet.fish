# Completes snarkjet in fish. In config.fish: snarkjet completions fish | source
function __snarkjet_complete
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -l found ($words[1] __complete $words[2..] "$current" 2>/dev/null)
    set -q found[1]; and printf '%s\n' $found
end
complete -c snarkjet -e
complete -c snarkjet -n '__snarkjet_complete >/dev/null' -f -a '(__snarkjet_complete)'
