# shellcheck shell=bash
# Completes crosswarp's commands and options, from its own help. Anything else is a file.
_crosswarp() {
    local word=${COMP_WORDS[COMP_CWORD]} choices=
    case $COMP_CWORD:${COMP_WORDS[COMP_CWORD - 1]}:$word in
    1:*) choices=$("$1" --help | sed -n 's/^  \([a-z]*\) .*/\1/p') ;;
    *:--device:*) choices="cpu vm webgpu hip cuda" ;;
    *:--compiler:*) choices="nvcc clang" ;;
    *:--to:*) choices=$("$1" translate --help | sed -n 's/^  --to \([a-z]*\) .*/\1/p') ;;
    *:-*) choices=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -oE -- '--[a-z][a-z-]*' | sort -u) ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _crosswarp crosswarp
