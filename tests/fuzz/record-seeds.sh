#!/usr/bin/env bash
# Usage: record-seeds.sh FOLDER
# Records the scenarios of the MPI tests, which between them make every kind of call.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/../.."
build=$PWD/build

# Some fail or hang, as they are meant to. Those left out start processes or run for long.
scenarios_of() {
  grep -oP '\{"\K[a-z-]+(?=", [a-z_]+[,}])' "$1" | grep -vxE 'spawn|children|long|long-work|busy-ring'
}

# Each runs from a copy that then goes, or the fuzzer would spend its time reading line tables.
mkdir -p "$1"
for source in tests/mpi/programs/{cancelling,collectives,endings,messages}.c tests/check/programs/faults.c; do
  name=$(basename "$source" .c)
  cp "$build/${source%/programs/*}/mpich-$name" "$1/program"
  for scenario in $(scenarios_of "$source"); do
    env -C "$1" "$build/app/clew" record -o "$name-$scenario.clew" --force --yield --timeout 2 -- \
      mpiexec.mpich -n 4 ./program "$scenario" &>/dev/null </dev/null || true
    [ -s "$1/$name-$scenario.clew/rank-0.stream" ] || { echo "Cannot record $name $scenario" >&2; exit 1; }
  done
  rm "$1/program"
done
