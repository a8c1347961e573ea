#!/usr/bin/env bash
# What tracing adds to a call: untraced, under Clew and under EZTrace, in turn.
# Usage: tracer-cost.sh CLEW LOOP
set -euo pipefail
export LC_ALL=C
clew=$(readlink -f "$1") loop=$(readlink -f "$2")
rounds=1000000 turns=7
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

measure() {
  timeout 120 "${@:2}" "$loop" "$rounds" 2>/dev/null | sed -n 's/^ns-per-call //p' >>"$1"
}
median() { sort -n "$1" | sed -n "$(((turns + 1) / 2))p"; }
size() { du -sb "$@" | cut -f1; }

for _ in $(seq "$turns"); do
  rm -rf run.clew ./*_trace
  measure untraced mpiexec.mpich -n 1
  measure clew "$clew" record -o run.clew -- mpiexec.mpich -n 1
  measure eztrace mpiexec.mpich -n 1 eztrace -t mpich
done
"$clew" info run.clew | grep -q "$rounds Writes, $rounds Reads"

awk -v untraced="$(median untraced)" -v clew="$(median clew)" -v peer="$(median eztrace)" \
  -v clew_bytes="$(size run.clew)" -v peer_bytes="$(size ./*_trace)" -v calls=$((3 * rounds)) '
BEGIN {
  clew -= untraced; peer -= untraced
  printf "untraced  %6.1f ns a call\n", untraced
  printf "Clew     +%6.1f ns, %4.1f bytes a call (at most 20)\n", clew, clew_bytes / calls
  printf "EZTrace  +%6.1f ns, %4.1f bytes a call\n", peer, peer_bytes / calls
  printf "Clew adds %.3f of what EZTrace adds (at most 0.2)\n", clew / peer
  exit !(clew <= peer / 5 && clew_bytes <= 20 * calls)
}'
