#!/usr/bin/env bash
# The graph as JSON and for Graphviz, and the remarks.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../cli/common.sh"

cat >a.br <<'END'
kernel void square(float x<>, out float y<>) { y = x * x; }
kernel void across(float g[][], out float y<>) { y = g[instance().x][instance().y]; }
reduce void sum(float x<>, reduce float all<>) { all += x; }
void run(float (*result)<>) {
    float a<1024, 1024>, b<1024, 1024>, c<1024, 1024>;
    float total;
    square(a, b);
    sum(b, total);
    printf("%g", total);
    across(a, c);
    *result = c;
}
END
prints '' freshet explain a.br --format json -o out/a.json
field() { jq -c "$1" out/a.json; }
same "$(field '[.format, .version]')" '["freshet-explanation",1]'
same "$(field '.calls | map([.name, .kind, .at.line])')" '[["square","map",7],["sum","reduction",8],["across","map",10]]'
same "$(field '.edges | map([.from, .to, .stream])')" '[[0,1,"b"]]'
same "$(field '.functions[0].sweeps[0] | [.calls, .never_stores, .bytes, .unfused_bytes, .intensity]')" '[[0,1],["b"],4,12,0.5]'
same "$(field '.functions[0].sweeps[0].reduction | [.cpu, .gpu]')" '[[1048576,64,1],[1048576,256,1]]'
same "$(field '.functions[0].refusals[0] | [.cause, .edit]')" \
    '["the printf on line 9 waits for the result of sum","use that result only after the second call"]'

exits 0 freshet explain a.br --format dot
dot -Tplain "$out" >laid-out
same "$(grep -c '^node' laid-out)" 3
holds laid-out '"square\nline 7"'
refuses 2 "'pdf' is not a format" freshet explain a.br --format pdf
refuses 2 'would overwrite' freshet explain a.br -o a.br

# remarks KINDS BODY
remarks() {
    echo "kernel void k(float x<>, int n, float g[][], out float y<>) { int2 p = instance().xy; y = x; $2 }" >k.br
    same "$(freshet explain k.br --format json | jq -r '.remarks | map(.kind) | unique | join(" ")')" "$1"
}
remarks divergent-branch 'if (x > 0) y = 1;'
remarks '' 'if (n > 0) y = 1;'
remarks '' 'if (p.y > 0) y = 1;'
remarks divergent-loop 'while (y < 9) y += 1;'
remarks 'divergent-branch divergent-loop' 'for (int i = 0; i < n; i++) { y *= x; if (y > 9) break; }'
remarks '' 'for (int i = 0; i < n; i++) y += g[i][p.x];'
remarks uncoalesced-gather 'for (int i = 0; i < n; i++) y += g[p.x][i];'
remarks uncoalesced-gather 'y = g[p.y][4 * p.x];'
remarks uncoalesced-gather 'y = g[0][x];'
remarks '' 'y = g[p.y - 1][p.x + n] + g[p.y][n - p.x] + g[p.y][p.x / 2];'
