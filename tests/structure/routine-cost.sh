#!/usr/bin/env bash
# What a call of an empty routine takes under each module, beside libc's empty hooks and gprof.
# Usage: routine-cost.sh CLEW SOURCE
set -euo pipefail
export LC_ALL=C
clew=$(readlink -f "$1") source=$(readlink -f "$2")
turns=5
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

measure() {
  for _ in $(seq "$turns"); do
    rm -rf run.clew
    timeout 120 "${@:2}" ./loop 2>/dev/null | sed -n 's/^ns-per-call //p'
  done | sort -n | sed -n "$(((turns + 1) / 2))s/.*/$(printf '%-28s' "$1") & ns/p"
}
record=("$clew" record -o run.clew -- mpiexec.mpich -n 1)

mpicc.mpich -O2 -finstrument-functions "$source" -o loop
measure "empty hooks" mpiexec.mpich -n 1
mpicc.mpich -O2 -pg "$source" -o loop
measure "gprof, which only counts" mpiexec.mpich -n 1
for config in gcc-mpi gcc-mpi-{profile,trace,memory,headroom,callpath}; do
  CLEW_CONFIG=$config "$clew-cc" -O2 "$source" -o loop
  CLEW_THROTTLE=0 measure "$config" "${record[@]}"
done
measure "the last, throttled" "${record[@]}"
measure "not recorded" mpiexec.mpich -n 1
