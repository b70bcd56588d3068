#!/usr/bin/env bash
# Every C, C++ or output block in the manual is an excerpt of something that the tests run. The
# line before it names the original:
#   <!-- from examples/NAME.br -->        a file
#   <!-- generated NAME.br.cl -->         what examples/NAME.br translates to; or give its folder
#   <!-- run NAME.br -->                  what that command prints, on either output
#   <!-- explain examples/NAME.br -->     what that command prints, with any options that follow
#   <!-- dump PASS examples/NAME.br -->   the program after that pass, for the CPU
# A line of three dots stands for anything.
set -euo pipefail
cd "$(dirname "$0")/../.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

original() {
    case $1 in
    from) cat "$2" ;;
    generated)
        local path=$2
        [[ $path == */* ]] || path=examples/$path
        "$FRESHET" "${path%%.br*}.br" -t opencl,cuda -o "$work"
        cat "$work/${path##*/}"
        ;;
    run) XDG_CACHE_HOME=$work "$FRESHET" run "${@:2}" -t cpu 2>&1 || true ;;
    explain) "$FRESHET" explain "${@:2}" ;;
    dump) "$FRESHET" "$3" -t cpu --dump-after "$2" ;;
    *) return 1 ;;
    esac
}

checked=0
for page in README.md docs/*.md docs/course/*.md; do
    previous=''
    while IFS= read -r line; do
        if [[ $line =~ ^\`\`\`(c|cpp|text|cmake|meson|make|ini)$ ]]; then
            read -ra words <<<"${previous% -->}"
            name=${words[2]:-}
            rest=$(original "${words[1]:-}" "${words[@]:2}") || {
                echo "$page: the block after '$previous' names no original"
                exit 1
            }
            piece=''
            while IFS= read -r line; do
                if [[ $line != ... && $line != '```' ]]; then
                    piece+=$line$'\n'
                    continue
                fi
                if [[ $rest$'\n' != *"$piece"* ]]; then
                    printf '%s: %s does not hold this:\n%s' "$page" "$name" "$piece"
                    exit 1
                fi
                piece=''
                [[ $line == ... ]] || break
            done
            checked=$((checked + 1))
        fi
        previous=$line
    done <"$page"
done
echo "$checked excerpts match"
((checked > 0))
