# Bash completion for pagefit. It keeps no list of its own, but asks the pagefit that is being typed for its
# commands, flags and values. It does not need the bash-completion package.

# _pagefit_offer [PREFIX]: adds those lines of standard input that start with $cur, each after PREFIX.
_pagefit_offer() {
    local word
    while IFS= read -r word; do
        [[ $word != "$cur"* ]] || COMPREPLY+=("${1-}$word")
    done
}

# _pagefit_paths -f|-d|-c: files, folders or commands.
_pagefit_paths() {
    compopt -o filenames 2>/dev/null
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$1" -- "$cur")
}

_pagefit_commands() {
    "$pagefit" --help 2>/dev/null | sed -nE 's/^  ([a-z]+) .*/\1/p'
}

# _pagefit_value FLAG KIND: KIND is what --help calls the value.
_pagefit_value() {
    case $2 in
    FOLDER | DIR) _pagefit_paths -d ;;
    *FILE | OUT | LIB | PATH) _pagefit_paths -f ;;
    *)
        local list=${cur%"${cur##*,}"}
        cur=${cur##*,}
        _pagefit_offer "$list" < <("$pagefit" --values "$1" 2>/dev/null)
        ;;
    esac
}

# What the usage lines allow beside flags. A word in lower case stands for itself, and comes first.
_pagefit_operand() {
    local usage
    usage=$(sed -nE "s/^(usage:)? +pagefit $command( |\$)//p" <<<"$help" | tr -s ' |[].' '\n')
    [[ -n $has_operand ]] || _pagefit_offer < <(grep -x '[a-z][a-z-]*' <<<"$usage" | grep -vx options | sort -u)
    if [[ $usage == *PROGRAM* && ${#COMPREPLY[@]} -eq 0 ]]; then
        _pagefit_paths -c
    elif [[ $usage == *FILE* && $usage != *NAME* ]]; then
        _pagefit_paths -f
    elif [[ $usage == *NAME* && -n ${kinds[--list]+listed} ]]; then
        _pagefit_offer < <("$pagefit" "$command" --list 2>/dev/null | awk '{ print $1 }')
    fi
}

# _pagefit_arguments INDEX: the program is that word, and the rest of the line is its own.
_pagefit_arguments() {
    if declare -F _command_offset >/dev/null; then
        _command_offset "$1"
    else
        _pagefit_paths -f
    fi
}

_pagefit() {
    local pagefit=${1/#\~\//$HOME/} cur=$2 command=${COMP_WORDS[1]}
    COMPREPLY=()
    if ((COMP_CWORD == 1)); then
        _pagefit_offer < <(_pagefit_commands; [[ $cur != -* ]] || printf '%s\n' --help --version)
        return
    elif [[ $command == help ]]; then
        ((COMP_CWORD > 2)) || _pagefit_offer < <(_pagefit_commands)
        return
    fi

    local help flag kind
    local -A kinds=()
    help=$("$pagefit" help "$command" 2>/dev/null) || return 0
    while read -r flag kind; do
        kinds[$flag]=$kind
    done < <("$pagefit" --flags "$command")

    # Bash splits words at = and :, so "--pages=heap=1G" arrives in five pieces.
    local i word waiting='' takes_flags=yes has_operand=''
    for ((i = 2; i < COMP_CWORD; i++)); do
        word=${COMP_WORDS[i]}
        if [[ $word == [=:] ]]; then
            waiting=$flag
        elif [[ -n $waiting ]]; then
            waiting=
        elif [[ $takes_flags && $word == -- ]]; then
            takes_flags=
        elif [[ $takes_flags && $word == -* ]]; then
            flag=$word
            [[ -z ${kinds[$flag]-} ]] || waiting=$flag
        elif [[ $help == *'PROGRAM [ARGS]'* ]]; then
            _pagefit_arguments "$i"
            return
        else
            has_operand=yes
        fi
    done
    [[ ${COMP_WORDS[COMP_CWORD]} != [=:] ]] || waiting=$flag

    if [[ -n $waiting ]]; then
        _pagefit_value "$waiting" "${kinds[$waiting]-}"
    elif [[ $takes_flags && $cur == -* ]]; then
        _pagefit_offer < <(printf '%s\n' "${!kinds[@]}" | sort)
    else
        _pagefit_operand
    fi
}

complete -F _pagefit pagefit
