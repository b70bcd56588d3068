#!/usr/bin/env bash
# usage: commands_can_fail.sh PYTHON
# commands.py runs a block that has no comment, and fails for each way that a block can go wrong.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../cli/common.sh"

python=$1
# add_block COMMENT COMMAND...
add_block() { printf '%s\n' "$1" '```sh' "${@:2}" '```' '' >>page.md; }
run_page() { "$python" "$FRESHET_SOURCE_DIR/tests/docs/commands.py" "$1" "$PWD/page.md"; }

# is_refused MESSAGE COMMENT COMMAND...
is_refused() {
    rm -f page.md
    add_block "${@:2}"
    exits 1 run_page usual
    holds "$err" "page.md:2: $1"
}

add_block '<!-- test skip: it would fail -->' false
add_block '<!-- test slow: it stands for a slow one -->' 'exit 3'
add_block '' 'echo made >scratch-file'
add_block '<!-- test prints: made -->' 'cat scratch-file'
exits 0 run_page usual
absent "$FRESHET_SOURCE_DIR/scratch-file"
exits 1 run_page slow
holds "$err" 'status 3'

is_refused 'it ended with status 1' '' false true
is_refused 'it ended with status 0' '<!-- test fails: it should -->' true
is_refused "it did not print 'yes'" '<!-- test prints: yes -->' 'echo no'
is_refused 'a comment before it is not one of' '<!-- test skip -->' true
is_refused 'it would write outside' '' 'echo /tmp/gen'
