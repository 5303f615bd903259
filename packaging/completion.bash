# shellcheck shell=bash
# Completion of `ibrik` for bash. The options come from --help, so they are
# always those of the installed command. Where nothing is offered, the shell completes file names.

# One line for each spelling of each option.
_ibrik_options() {
    "$1" "$2" --help 2>/dev/null | awk '/^  -/ {
        sub(/^ +/, ""); sub(/  .*/, "")
        count = split($0, names, /, /)
        for (i = 1; i <= count; i++) {
            name = names[i]
            sub(/ .*/, "", name)
            if (sub(/\[\+-\]/, "+", name)) {
                print name
                sub(/\+/, "-", name)
            }
            sub(/=.*/, "=", name); sub(/(\[.*|SIZE|PATH|NAME=|FLAG)$/, "", name)
            print name
        }
    }'
}

_ibrik_choices() {
    case $2 in
    --on) echo booted hosted hotspot ;;
    --medium) echo usb nvme ahci ;;
    --window) echo marked all ;;
    --collectors) _ibrik_options "$1" run | sed -nE 's/^-XX:\+Use([A-Za-z0-9]+)GC$/\1/p' ;;
    esac
}

_ibrik_candidates() {
    local ibrik=$1 command=$2 previous=$3 word=$4
    if [[ -z $command ]]; then
        "$ibrik" --help 2>/dev/null | sed -nE '/^$/q; s/.* ibrik ([a-z]+) .*/\1/p'
        echo --help --version
    elif [[ $word == -* ]]; then
        _ibrik_options "$ibrik" "$command"
        if [[ $command == image || $command == sweep ]]; then
            _ibrik_options "$ibrik" run | grep -v '^--'
        fi
    else
        _ibrik_choices "$ibrik" "$previous"
    fi
}

# Bash splits words at colons too, so they are taken from the line, and it is given only what follows the last.
_ibrik() {
    local line=${COMP_LINE:0:COMP_POINT} command='' candidate
    local word=${line##* }
    local before=${line%"$word"} kept=''
    [[ $before =~ ^\ *[^\ ]+\ +([a-z]+)\  ]] && command=${BASH_REMATCH[1]}
    [[ $before =~ ([^\ ]+)\ +$ ]] || return
    local previous=${BASH_REMATCH[1]} listed=${word%"${word##*,}"}
    [[ ${COMP_WORDBREAKS-} == *:* ]] && kept=${word%"${word##*:}"}
    COMPREPLY=()
    for candidate in $(_ibrik_candidates "${COMP_WORDS[0]/#\~/$HOME}" "$command" "$previous" "$word"); do
        candidate=$listed$candidate
        [[ $candidate == "$word"* ]] && COMPREPLY+=("${candidate#"$kept"}")
    done
    if [[ ${COMPREPLY[*]} =~ ^(.*[=:]|-Xm.|-Xss|-Xlog|-D)$ ]]; then
        compopt -o nospace 2>/dev/null || true
    fi
}

complete -o default -F _ibrik ibrik
