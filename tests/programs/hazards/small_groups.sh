#!/usr/bin/env bash
# On a device that allows only small groups, reductions keep their order and their result, and a
# scan, whose tiles are fixed, says what it needs.
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source-path=SCRIPTDIR source=../../cli/common.sh
source "$here/../../cli/common.sh"

has_back_end opencl || skip "no OpenCL"
program=$here/../schedules/reduce_in_order
exits 0 freshet build "$program.br" -t opencl --opencl-schedule gpu -o reduce
for size in 1 5 33; do
    prints "$(<"$program.expected")" env FRESHET_DEVICE=opencl POCL_MAX_WORK_GROUP_SIZE=$size ./reduce
done

exits 0 freshet build "$here/../acceptance/collective_scan_order.br" -t opencl --opencl-schedule gpu -o scan
refuses 1 'threads, and the device allows it 32' env FRESHET_DEVICE=opencl POCL_MAX_WORK_GROUP_SIZE=32 ./scan
