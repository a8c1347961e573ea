#!/usr/bin/env bash
# The size of a packed halo run, beside the same bundle in tar and gzip.
# Usage: pack-size.sh CLEW HALO
set -euo pipefail
export LC_ALL=C
clew=$(readlink -f "$1") halo=$(readlink -f "$2")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

for steps in 1000 10000; do
  rm -rf run.clew
  calls=$("$clew" record -o run.clew --yield --timeout 120 -- mpiexec.mpich -n 16 "$halo" "$steps")
  "$clew" export run.clew -o run.clewz
  "$clew" info run.clewz | grep -q "$((16 * 4 * steps)) Writes"
  awk -v calls="$calls" -v folder="$(cat run.clew/* | wc -c)" -v pack="$(wc -c <run.clewz)" \
    -v peer="$(tar -czf - run.clew | wc -c)" 'BEGIN {
    printf "%d calls, in bytes a call: folder %.1f, .tar.gz %.1f, .clewz %.1f (at most 6)\n",
      calls, folder / calls, peer / calls, pack / calls
    exit !(pack <= 6 * calls)
  }'
done
