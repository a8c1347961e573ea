#!/usr/bin/env bash
# `clew check` on 10 million one-sided events beside their first open, and what the module `access`
# adds to a stencil beside ThreadSanitizer. Usage: check-cost.sh CLEW SOURCE
set -euo pipefail
export LC_ALL=C CLEW_CACHE_SIZE=0
clew=$(readlink -f "$1") source=$(readlink -f "$2")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

record() {
  rm -rf run.clew
  "$clew" record -o run.clew --timeout 300 -- mpiexec.mpich -n 2 ./loop "$@" 2>/dev/null
}

best_seconds() {
  local TIMEFORMAT=%R
  for _ in 1 2 3; do
    { time "$clew" "$1" run.clew >/dev/null; } 2>&1
  done | sort -n | sed -n 1p
}

status=0
mpicc.mpich -g -O2 "$source" -o loop
for kind in fence post lock scattered; do
  record "$kind" 10000000
  open=$(best_seconds info) check=$(best_seconds check)
  awk -v kind="$kind" -v open="$open" -v check="$check" 'BEGIN {
    printf "%-10s open %.2f s, with the check %.2f s: %.2f times, of 2\n", kind, open, check, check / open
    exit check > 2 * open
  }' || status=1
done

echo "A stencil in a window takes $(record stencil 50) s recorded"
CLEW_CONFIG=gcc-mpi-access "$clew-cc" -O2 "$source" -o loop
echo "and $(record stencil 50) s with the module access"
mpicc.mpich -g -O2 -fsanitize=thread "$source" -o loop
echo "ThreadSanitizer: $(UCX_MEM_EVENTS=no timeout 300 mpiexec.mpich -n 2 ./loop stencil 50 2>/dev/null) s"
exit "$status"
