#!/usr/bin/env bash
# What tracing adds to a call: untraced, under Clew and under EZTrace, in turn.
# Usage: tracer-cost.sh CLEW LOOP [FORTRAN_LOOP]
set -euo pipefail
export LC_ALL=C
clew=$(readlink -f "$1") c_loop=$(readlink -f "$2") fortran_loop=${3:+$(readlink -f "$3")}
rounds=1000000 turns=7 missed=0
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

measure() { timeout 120 "${@:2}" 2>/dev/null | sed -n 's/^ns-per-call //p' >>"$1.times"; }
# Whatever else the machine does only adds time.
best() { sort -n "$1.times" | head -n 1; }
size() { du -sb "$@" | cut -f1; }

# compare TITLE TARGET OPTION CALLS_A_ROUND LOOP [LEVEL]
compare() {
  local loop=("$5" "$rounds" "${@:6}")
  rm -f ./*.times
  for _ in $(seq "$turns"); do
    rm -rf run.clew ./*_trace
    measure untraced mpiexec.mpich -n 1 "${loop[@]}"
    measure clew "$clew" record -o run.clew ${3:+"$3"} -- mpiexec.mpich -n 1 "${loop[@]}"
    measure eztrace mpiexec.mpich -n 1 eztrace -t mpich "${loop[@]}"
  done
  "$clew" info run.clew | grep -q "$rounds Writes, $rounds Reads"
  awk -v title="$1" -v target="$2" -v untraced="$(best untraced)" -v clew="$(best clew)" \
    -v peer="$(best eztrace)" -v clew_bytes="$(size run.clew)" -v peer_bytes="$(size ./*_trace)" \
    -v calls=$(($4 * rounds)) '
  BEGIN {
    clew -= untraced; peer -= untraced
    printf "%-20s %8.1f %8.1f %8.1f %6.3f %7.2f %6.1f %8.1f\n", title, untraced, clew, peer, clew / peer,
      target, clew_bytes / calls, peer_bytes / calls
    exit !(clew <= target * peer && clew_bytes <= 30 * calls)
  }' || missed=1
}

echo "ns a call            untraced    +Clew +EZTrace  ratio  target  bytes  EZTrace"
compare default 0.6 "" 3 "$c_loop"
compare light 0.25 --light 3 "$c_loop"
compare "light, funneled" 0.25 --light 3 "$c_loop" funneled
compare "light, serialized" 0.25 --light 3 "$c_loop" serialized
compare "light, multiple" 0.4 --light 3 "$c_loop" multiple
[ -z "$fortran_loop" ] || compare "default, Fortran" 0.6 "" 4 "$fortran_loop"
exit "$missed"
