# shellcheck shell=bash
# Bash completion for gmon2. Where it offers nothing, bash completes file names.

_gmon2() {
    local program=${COMP_WORDS[0]} command=${COMP_WORDS[1]} word=${COMP_WORDS[COMP_CWORD]}
    local previous=${COMP_WORDS[COMP_CWORD - 1]} choices='' at
    COMPREPLY=()
    # Bash makes three words of --option=value.
    [[ $word == = ]] && word=''
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}

    if [[ $command == record ]] && ((COMP_CWORD > 1)); then
        for ((at = 2; at < COMP_CWORD; at++)); do
            case ${COMP_WORDS[at]} in
            -o | --output | -p | --pid | -d | --duration | --delay) [[ ${COMP_WORDS[++at]} == = ]] && ((at++)) ;;
            --calls) [[ ${COMP_WORDS[at + 1]} == = ]] && ((at += 2)) ;;
            -*) ;;
            *) return ;; # the rest belongs to the recorded program
            esac
        done
        if ((at == COMP_CWORD)) && [[ $word != -* && $word != */* ]]; then
            mapfile -t COMPREPLY < <(compgen -c -- "$word")
            return
        fi
    fi

    if ((COMP_CWORD == 1)) || [[ $command == help ]]; then
        choices="$("$program" --help | sed -n 's/^  \([a-z]*\)  .*/\1/p') --help --version"
        ((COMP_CWORD == 1)) || choices+=' settings'
    elif [[ $command == report && ($previous == --by || $previous == -b) ]]; then
        choices='function line file module thread region process wait'
    elif [[ $command == report && ($previous == --sort || $previous == -s) ]]; then
        choices='self total calls per-call'
    elif [[ $command == diff && ($previous == --sort || $previous == -s) ]]; then
        choices='cause self total calls per-call'
    elif [[ $command == record && ($previous == --pid || $previous == -p) ]]; then
        # Those that have the shared runtime, and that this user may see.
        choices=$(grep -ls '/libgmon2\.so' /proc/[0-9]*/maps | cut -d/ -f3)
    elif [[ $previous == --only-wait || $previous == --without-wait ]]; then
        choices='lock file network sleep child fault core stopped other running'
        [[ $word == *,* ]] && choices=$(compgen -P "${word%,*}," -W "$choices")
    elif [[ $previous == --color ]]; then
        choices='auto always never'
    elif [[ $command == export && ($previous == --format || $previous == -f) ]]; then
        choices=$("$program" export --help | sed -n '/^Formats:/,/^$/s/^  \([a-z]*\) .*/\1/p')
    elif [[ $word == -* ]]; then
        choices=$("$program" "$command" --help 2>/dev/null |
            sed -n 's/^  \(-., \)\{0,1\}\(--[a-z-]*\).*/\2/p')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _gmon2 gmon2
