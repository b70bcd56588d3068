# shellcheck shell=bash
# Gives a case a working directory with a copy of the folder of its name, and a cache of its own.
set -u
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d) || exit 1
trap 'rm -rf "$work"' EXIT
cp -r "$here/$(basename "$0" .sh)/." "$work" && cd "$work" || exit 1
export XDG_CACHE_HOME=$work/cache
unset FRESHET_DEVICE

freshet() { "$FRESHET" "$@"; }

fail() {
    echo "$*" >&2
    exit 1
}
