#!/usr/bin/env bash
# The example of histogram equalisation reads and writes PGM files, and refuses bad ones.
examples=$(realpath "$(dirname "$0")/../../examples")
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../cli/common.sh"

freshet build "$examples/equalise/equalise.br" -t cpu -o equalise

# becomes IN OUT: the two files' bytes, with backslash escapes.
becomes() {
    printf '%b' "$1" >in.pgm
    exits 0 ./equalise in.pgm out.pgm
    cmp out.pgm <(printf '%b' "$2") || fail 'the picture is wrong'
}

# Of the five pixels that are not darkest, 1, 4 and 5 are no brighter than each other grey.
# The first pixel is a newline, which must not be taken for a part of the header.
becomes 'P5 # a comment\n#another\n3\t2\n255\n\x0a\x0c\x0b\x0c\x20\x0c' \
    'P5\n3 2\n255\n\x00\xcc\x33\xcc\xff\xcc'
becomes 'P5 3 1 1000 \x01\x02\x00\x07\x01\x03' 'P5\n3 1\n1000\n\x01\xf4\x00\x00\x03\xe8'
becomes 'P5 2 2 9 \x04\x04\x04\x04' 'P5\n2 2\n9\n\x04\x04\x04\x04'

# Machine code makes a large picture with very uneven greys.
for white in 255 65535; do
    bytes=$((701 * 499 * (white > 255 ? 2 : 1)))
    { printf 'P5\n701 499\n%d\n' "$white" && head -c "$bytes" "$FRESHET"; } >large.pgm
    exits 0 ./equalise large.pgm out.pgm
    holds "$out" 'agrees on all 349799 pixels'
    same "$(wc -c <out.pgm)" "$(wc -c <large.pgm)"
    differ large.pgm out.pgm
done

# is_refused MESSAGE BYTES
is_refused() {
    printf '%b' "$2" >bad.pgm
    refuses 1 "equalise: bad.pgm: $1" ./equalise bad.pgm never.pgm
    absent never.pgm
}

is_refused 'is not a binary PGM file' ''
is_refused 'is not a binary PGM file' 'P2 1 1 255 7'
for header in '' '#' '1 1' '0 1 255' '-1 -1 255' '1 x 255' '1 1 65536' '99999999999 1 255'; do
    is_refused 'has a bad header' "P5 $header "
done
is_refused 'has too many pixels' 'P5 70000 70000 255 a'
is_refused 'ends before its last pixel' 'P5 40000 40000 255 abc'
is_refused 'ends before its last pixel' 'P5 1 1 256 \x00'
is_refused 'has a pixel that is brighter than its white' 'P5 1 1 9 \x0a'
refuses 1 'missing.pgm: cannot be read' ./equalise missing.pgm out.pgm
refuses 1 '.: cannot be read' ./equalise . out.pgm
refuses 1 'missing/out.pgm: cannot be written' ./equalise in.pgm missing/out.pgm
refuses 2 'usage:' ./equalise in.pgm
