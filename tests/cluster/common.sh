# shellcheck shell=bash source-path=SCRIPTDIR
here=$(realpath "$(dirname "${BASH_SOURCE[0]}")")
source "$here/../cli/common.sh"
source "$here/local_ranks.sh"

[[ -n $MPI_LIBS ]] || skip 'no MPI'

# build_for_ranks FILE OPTION...: makes ./program.
build_for_ranks() { exits 0 freshet build --mpi -t cpu -o program "$here/$1" "${@:2}"; }

# on RANKS ARGUMENT...
on() { timeout 120 mpirun -n "$1" ./program "${@:2}" </dev/null; }
