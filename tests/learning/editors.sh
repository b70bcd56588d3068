#!/usr/bin/env bash
# Neovim highlights Brook and talks to the language server, which also survives a broken client.
here=$(realpath "$(dirname "$0")")
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../cli/common.sh"

mkdir 'a folder'
echo 'kernel void halve(float x<>, out float y<>) { y = 0.5f * x; }' >'a folder/more.brh'
sed 's/$/\r/' >'a folder/é.br' <<'END'
#include "more.brh"
// Squares each element.
kernel void square(float3 x<>, out float y<>) {
    /* é 🌊 */ y = dot(x, x);
}
int main() {
    float3 points<4, 6>;
    float squares<4, 6>, halves<4, 6>;
    square(points, squares);
    halve(squares, halves);
    streamPrint(halves);
    halve(halves, halves);
}
END
HOME=$work exits 0 nvim --headless -i NONE -n --cmd "set runtimepath+=$FRESHET_SOURCE_DIR/editors/vim" \
    'a folder/é.br' -c "luafile $here/client.lua"

frame() { printf 'Content-Length: %d\r\n\r\n%s' "${#1}" "$1"; }
{
    frame '{"id": 1, "method'
    frame '{"id": 2, "method": "textDocument/hover", "params": 7}'
    frame '{"id": 3, "method": "make/tea"}'
    frame '{"id": 4, "method": "shutdown"}'
    frame '{"method": "exit"}'
} >requests
exits 0 freshet lsp --stdio <requests
same "$(grep -o '"code":-[0-9]*' "$out" | xargs)" 'code:-32700 code:-32602 code:-32601'
exits 1 freshet lsp </dev/null

# jq has the same regular expressions as VS Code.
scope() {
    jq -r --arg word "$1" '.injections[].patterns[] | . as $rule | select($word | test($rule.match)) | .name' \
        "$FRESHET_SOURCE_DIR/editors/vscode/$(jq -r '.contributes.grammars[0].path' "$FRESHET_SOURCE_DIR/editors/vscode/package.json")"
}
same "$(scope vout) $(scope ushort4) $(scope streamRead)" 'storage.modifier.brook storage.type.brook support.function.brook'
same "$(scope 'output float5 streams')" ''
