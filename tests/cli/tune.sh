#!/usr/bin/env bash
# The search keeps what is faster, and changes nothing else in its file.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

# The program replaces the runtime's timings with ones that depend on its span alone.
{
    library 2
    cat <<'END'
int main(int argc, char** argv) {
    if (argc != 2) return puts("no argument");
    show();
    const int span = a_br::br_kernels::twice_kernel.sizes.span;
    FILE* timings = fopen(getenv("FRESHET_TIMINGS"), "w");
    fprintf(timings, "%d twice_general a.br\n", span == atoi(argv[1]) ? 1000000 : 2000000);
    fclose(timings);
    _Exit(0);
}
END
} >a.br
cat >a.tuning <<'END'
freshet-tuning 1
# for the build farm
a_br::twice group=64 span=256 # by hand
other_br::blur span=256
END
exits 0 freshet tune a.br -t cpu -- 16384
holds "$err" '] 3/9 span=16384'
holds "$out" '2.000       1.000  a_br::twice span=16384'
same "$(<a.tuning)" 'freshet-tuning 1
# for the build farm
a_br::twice group=64 span=16384 # by hand
other_br::blur span=256'

refuses 1 'no argument' freshet tune a.br -t cpu -o failed.tuning
absent failed.tuning
cp a.br before
refuses 1 "a.br:1: a tuning file starts with 'freshet-tuning 1'" freshet tune a.br -o a.br
cmp a.br before

program 2 >b.br
exits 0 freshet build b.br -t cpu -o b
prints '2 4 6 8' env FRESHET_TIMINGS=timings ./b
same "$(cut -d ' ' -f 2- timings)" 'twice_general b.br'
