#!/usr/bin/env bash
# The headline covers the applications and the large tuned workloads, and nothing else.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../cli/common.sh"

summarise() { "$FRESHET_SOURCE_DIR/benchmarks/summarise.py" results "$@"; }

# row NAME RATIO SIZE IS_HEADLINE
row() {
    jq --null-input --arg name "$1" --argjson ratio "$2" --arg size "$3" --argjson is_headline "$4" '
        {$name, $size, $is_headline, description: "work", timings: [
            {contender: "Brook on cpu", ms: $ratio, baseline: "C++", $ratio},
            {contender: "C++", ms: 1}]}'
}

mkdir results
{ row near 2 large false && row far 32 large false; } | jq --slurp '{rows: .}' >results/applications.json
{ row tuned 1 large true && row tuned 50 small true && row other 50 large false; } |
    jq --slurp '{rows: .}' >results/tuned.json

printf '%s\n' before '<!-- table headline -->' '| stale |' '' after >page.md
exits 0 summarise --update page.md
# shellcheck disable=SC2016 # Markdown's backticks
same "$(<page.md)" 'before
<!-- table headline -->
| Workloads | cpu, mean | cpu, worst |
|---|--:|--:|
| all 3 | 4.00 | 32.0, `far` |
| 2 applications, against plain OpenMP C++ | 8.00 | 32.0, `far` |
| 1 tuned workloads, against C++ with SIMD intrinsics | 1.00 | 1.00, `tuned` |

after'
for name in near far tuned 4.00; do holds page.svg ">$name<"; done
lacks page.svg '>other<'

printf '%s\n' '<!-- table spellings -->' '| stale |' >>page.md
exits 1 summarise --update page.md
holds "$err" 'lacks the results for these tables: spellings'
