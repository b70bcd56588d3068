# shellcheck shell=bash source-path=SCRIPTDIR
# Adds what the tests of other projects' builds share.
source "$(dirname "${BASH_SOURCE[0]}")/../cli/common.sh"

examples=$FRESHET_SOURCE_DIR/examples

# use_tree FOLDER: makes the Freshet that is somewhere below it the only one that builds can find.
use_tree() {
    local bin
    bin=$(dirname "$(find "$1" -type f -path '*/bin/freshet')")
    export FRESHET=$bin/freshet PATH=$bin:$PATH CMAKE_PREFIX_PATH=${bin%/bin}
    PKG_CONFIG_PATH=$(dirname "$(find "$1" -name freshet.pc)")
    export PKG_CONFIG_PATH
}

install_and_move() {
    exits 0 "$MESON" install -C "$FRESHET_BUILD_DIR" --no-rebuild --destdir "$work/staged"
    mv "$work/staged" "$work/moved tree"
    use_tree "$work/moved tree"
}

enter_consumer() {
    rm -rf "$work/my project"
    cp -r "$examples/consumer" "$work/my project"
    cd "$work/my project" || exit
}

# follows_edits PROGRAM COMMAND...: the command builds it, and later does just what an edit needs.
follows_edits() {
    local program=$1 build=("${@:2}")
    changed() { find . -newer "$work/mark" -type f \( "$@" \) -printf '%f\n' | LC_ALL=C sort | xargs; }
    rebuild() { touch "$work/mark" && sleep 0.05 && exits 0 "${build[@]}"; }

    exits 0 "${build[@]}"
    prints 11 "$program"
    rebuild
    same "$(changed -name '*.o' -o -name '*.br.*' -o -name smooth)" ''

    touch weights.h
    rebuild
    same "$(changed -name '*.br.cpu*' -o -name '*.br.h')" ''
    rebuild
    same "$(changed -name '*.o' -o -name '*.br.*' -o -name smooth)" ''

    sed -i 's/0.25f/0.125f/' weights.h
    rebuild
    prints 13.5 "$program"
    same "$(changed -name '*main*.o')" ''
}
