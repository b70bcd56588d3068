#!/usr/bin/env bash
# Meson fetches and builds Freshet from a wrap. With an argument, only the runtime.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

[[ -e $FRESHET_SOURCE_DIR/.git ]] || skip 'this is no git checkout'
enter_consumer
sed -i "s|^url = .*|url = file://$FRESHET_SOURCE_DIR|" subprojects/freshet.wrap
options=(--force-fallback-for=freshet -Doptimization=0)
if (($# > 0)); then
    sed -i '/^program_names/d' subprojects/freshet.wrap
    PATH=$(dirname "$FRESHET"):$PATH
    options+=(-Dfreshet:translator=false -Dfreshet:cuda=disabled -Dfreshet:hip=disabled)
fi
exits 0 "$MESON" setup build "${options[@]}"
if (($# > 0)); then
    same "$(grep -ciE '(program|dependency|library) (antlr|boost|java|fmt)' "$out")" 0
fi
exits 0 ninja -C build smooth
prints 11 build/smooth
