#!/usr/bin/env bash
# usage: translate.sh FRESHET FOLDER [OPTION...]
# Translates the benchmarks as meson.build does, for its option benchmark_sources.
set -euo pipefail
freshet=$1 folder=$2 options=("${@:3}")
copies=$(mktemp -d)
trap 'rm -rf "$copies"' EXIT

translate() {
    cp "$(dirname "$0")/$1.br" "$copies/$2.br"
    "$freshet" "$copies/$2.br" "${@:3}" "${options[@]}" -o "$folder"
}

translate workloads workloads -DVARIANT=exact
translate workloads fast -DVARIANT=fast --fast-math
translate workloads unfused -DVARIANT=unfused --no-fuse
translate fusion fusion -DVARIANT=fused
translate fusion apart -DVARIANT=unfused --no-fuse
translate collectives collectives
