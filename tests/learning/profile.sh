#!/usr/bin/env bash
# A profile counts calls, bytes and fallbacks, and points at a loop of transfers.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../cli/common.sh"

cat >'a b.br' <<'END'
kernel void twice(float a<>, out float b<>) { b = 2.0f * a; }
void four_times(float a<>, float b<>, int length) {
    float half<length>;
    twice(a, half);
    twice(half, b);
}
float host[250000];
int main(int argc, char**) {
    float a<250000>, b<250000>;
    for (int turn = 0; turn < 5; turn++) {
        streamRead(a, host);
        four_times(a, b, turn < 3 ? 250000 : 1000 * argc);
        streamWrite(b, host);
    }
    puts("done");
    return 0;
}
END
prints 'done' freshet run 'a b.br' -t cpu
same "$(<"$err")" ''

prints 'done' freshet run 'a b.br' -t cpu --profile --trace trace.json
holds "$err" 'The bandwidth of a copy on cpu is'
row() { grep -F "%  $1" "$err" | awk "{ print $2 }"; }
# shellcheck disable=SC2016 # these are awk's fields
{
    same "$(row 'twice + twice (a b.br:4)' '$2, $3, $4')" '3 3 6.000'
    same "$(row 'streamRead (a b.br:11)' '$2, $3')" '5 5.000'
}
holds "$err" 'a b.br:4: twice + twice ran unfused in 2 calls'
holds "$err" 'hint: 4 times, the streamWrite at a b.br:13 was followed by the streamRead at a b.br:11'
same "$(jq -c '[.traceEvents[] | select(.ph == "X" and .dur >= 0) | .cat] | group_by(.) | map(length)' trace.json)" '[7,10]'
same "$(jq -r '.traceEvents[0].args.at' trace.json)" 'a b.br:11'

prints 'done' env FRESHET_PROFILE=1 FRESHET_TRACE=missing/trace.json "$FRESHET" run 'a b.br' -t cpu
holds "$err" 'twice + twice'
holds "$err" "cannot write 'missing/trace.json'"
refuses 2 'would overwrite' freshet run 'a b.br' -t cpu --trace 'a b.br'
