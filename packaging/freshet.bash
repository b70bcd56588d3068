# shellcheck shell=bash
# Completion for freshet. The commands and options come from its own help.
_freshet() {
    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} commands command=() choices=''
    commands=$("$1" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p' | xargs)
    [[ " $commands " == *" ${COMP_WORDS[1]} "* ]] && command=("${COMP_WORDS[1]}")

    case $before in
    -t | --target) choices='cpu opencl cuda hip' ;;
    --api) choices='native c brookgpu brook+' ;;
    --opencl-schedule) choices='gpu cpu both' ;;
    --format) choices='text json dot html' ;;
    -o | --output | -I | --tuning | --depfile) COMPREPLY=() && return ;;
    *)
        if [[ $word == -* ]]; then
            choices=$("$1" "${command[@]}" --help | awk '/^  -/ { gsub(",", " ", $1); print $1 }')
        else
            ((COMP_CWORD == 1)) && choices=$commands
            mapfile -t COMPREPLY < <(
                compgen -W "$choices" -- "$word"
                compgen -d -- "$word"
                compgen -f -- "$word" | grep -E '\.(br|c|cc|cpp|cxx)$'
            )
            return
        fi
        ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -o filenames -F _freshet freshet
