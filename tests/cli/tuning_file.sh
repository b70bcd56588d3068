#!/usr/bin/env bash
# A tuning file changes sizes and no result.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

program 2 >a.br
prints '' freshet a.br -t opencl,cuda -o usual
printf '\xef\xbb\xbffreshet-tuning 1\r\n\r\n# réglé\r\na_br::twice group=64 items=8 span=256\r\n' >'my sizes'
prints '' freshet a.br -t opencl,cuda -o tuned --tuning "$PWD/my sizes"
same "$(<"$err")" ''
holds tuned/a.br.cpp 'group_size("twice_dense", 64)'
holds tuned/a.br.cpp 'span = 256;'
holds tuned/a.br.cu 'thread * 8'
holds usual/a.br.cu 'thread * 4'
holds tuned/a.br.cl ' --tuning my sizes'
lacks tuned/a.br.cl "$PWD"
if has_device opencl; then
    export FRESHET_OPENCL_SCHEDULE=gpu
    prints '2 4 6 8' freshet run a.br -t opencl --tuning 'my sizes'
fi

refuses_file() {
    printf '%s\n' "${@:2}" >bad
    refuses 1 "$1" freshet a.br --tuning bad -o refused
    absent refused
}
refuses_file 'bad:1: this Freshet reads version 1' 'freshet-tuning 2'
refuses_file 'bad:2: group is one of 32, 64, 128, 256' 'freshet-tuning 1' 'a_br::twice group=100'
refuses_file 'bad:2: a setting is NAME=N' 'freshet-tuning 1' 'a_br::twice colour=1'
refuses_file "bad:2: a line starts with a kernel's name" 'freshet-tuning 1' 'group=64'
refuses 1 "cannot read 'missing'" freshet a.br --tuning missing

printf '%s\n' 'freshet-tuning 1' 'a_br::renamed group=64' 'b_br::twice group=64' >stale
exits 0 freshet a.br --tuning stale
same "$(<"$err")" "freshet: warning: 'a.br' has no kernel a_br::renamed; tune it again"
