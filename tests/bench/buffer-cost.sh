#!/usr/bin/env bash
# What one pass over a large buffer takes, beside a memcpy of it.
# Usage: buffer-cost.sh CLEW LOOP
set -euo pipefail
export LC_ALL=C
clew=$(readlink -f "$1") loop=$(readlink -f "$2") missed=0
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

echo "    bytes  memcpy, us  a pass, us  ratio  target"
for bytes in 65536 1048576 8388608 67108864; do
  read -r untraced _ < <(timeout 120 mpiexec.mpich -n 1 "$loop" "$bytes")
  read -r traced copy < <("$clew" record --force --timeout 120 -o run.clew -- mpiexec.mpich -n 1 "$loop" "$bytes" 2>/dev/null)
  awk -v bytes="$bytes" -v pass="$(((traced - untraced) / 2))" -v copy="$copy" 'BEGIN {
    printf "%9d %11.1f %11.1f %6.2f %7.1f\n", bytes, copy / 1000, pass / 1000, pass / copy, 1.5
    exit !(pass <= 1.5 * copy)
  }' || missed=1
done
exit "$missed"
