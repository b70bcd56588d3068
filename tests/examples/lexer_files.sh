#!/usr/bin/env bash
# The example of a lexer cuts C files into the right tokens, and says what is wrong with bad ones.
examples=$(realpath "$(dirname "$0")/../../examples")
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../cli/common.sh"

freshet build "$examples/lexer/lexer.br" -t cpu -o lexer

# cuts SOURCE TOKEN...: each token is its kind and its text.
cuts() {
    printf '%s' "$1" >in.c
    exits 0 ./lexer in.c
    same "$(sed -nE 's/^ *[0-9]+  line [0-9]+ +([a-z]+) +/\1 /p' "$out")" "$(printf '%s\n' "${@:2}")"
}

cuts ''
cuts $' \n\t'
cuts 'a+++++b' 'word a' 'operator ++' 'operator ++' 'operator +' 'word b'
cuts '<<=>>>=...##&&&' 'operator <<=' 'operator >>' 'operator >=' 'operator ...' 'operator ##' \
    'operator &&' 'operator &'
cuts '.5f 0x1p-3+1e+5 s.e-1' 'number .5f' 'number 0x1p-3' 'operator +' 'number 1e+5' 'word s' \
    'operator .' 'word e' 'operator -' 'number 1'
cuts '"\\" "\"(" u8"é" u88""' 'string "\\"' 'string "\"("' 'string u8"é"' 'word u88' 'string ""'
cuts "'\"' L'\\''" "character '\"'" "character L'\\''"
cuts '/*/ " **//=/**/// )' 'comment /*/ " **/' 'operator /=' 'comment /**/' 'comment // )'
cuts $'/\\\n/ a\\\r\nb\r\nc' 'comment // ab' 'word c'
cuts '{([])()}' 'bracket { with 7' 'bracket ( with 4' 'bracket [ with 3' 'bracket ] with 2' \
    'bracket ) with 1' 'bracket ( with 6' 'bracket ) with 5' 'bracket } with 0'

# Real code: an example, and the C library's declarations.
printf '#include <%s.h>\n' stdio stdlib math | ${CXX:-c++} -x c -E -C - >library.c
for file in "$examples/edges.br" library.c; do
    exits 0 ./lexer "$file"
    holds "$out" 'the serial version agrees'
    holds "$out" 'word       printf'
done

# More levels than one digit of the sort holds.
{ printf '(%.0s' {1..70000} && printf ')%.0s' {1..70000}; } >deep.c
exits 0 ./lexer deep.c
holds "$out" '139999  line 1    bracket    ) with 0'

# finds MISTAKE SOURCE
finds() {
    printf '%s' "$2" >bad.c
    exits 1 ./lexer bad.c
    same "$(<"$err")" "bad.c:$1"
}

finds '2: a string, character or comment does not end' $'a\n"b\nc'
finds '3: a string, character or comment does not end' $'a\\\n\n/* b *'
finds '1: this is not a token of C' 'a @ b'
finds '1: a bracket has no partner' $')\n()'
finds '2: a bracket has no partner' $'()\n{\n[]'
finds '2: a bracket closes one of another kind' $'(\n]'
refuses 1 'lexer: lexer: is not a text file' ./lexer lexer
refuses 1 'lexer: missing.c: cannot be read' ./lexer missing.c
refuses 1 'lexer: .: cannot be read' ./lexer .
refuses 2 'usage:' ./lexer in.c in.c
