#!/usr/bin/env bash
# Usage: run.sh [core] [window] [tracer]
# Runs the threaded paths, or those of the parts named, under ThreadSanitizer.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/../.."
. .ci/common.sh

build=$PWD/build-races
export CLEW_SOURCE_ROOT=$PWD G_DEBUG=fatal-warnings G_SLICE=always-malloc HWLOC_COMPONENTS=-gl
export TSAN_OPTIONS="halt_on_error=1 suppressions='$PWD/tests/races/libraries.supp'"

# glib-order.c is not instrumented itself, and every program is linked with it.
set_up() {
  local flags
  read -ra flags < <(pkg-config --cflags glib-2.0)
  mkdir -p "$build"
  gcc -O1 -g -fPIC -D_GNU_SOURCE "${flags[@]}" -c tests/races/glib-order.c -o "$build/glib-order.o"
  [ -f "$build/build.ninja" ] ||
    CC=gcc meson setup "$build" --buildtype=debug -Doptimization=1 -Db_sanitize=thread \
      -Db_lundef=false -Dc_link_args="-fsanitize=thread '$build/glib-order.o'" >/dev/null
}

# The sanitizer cannot place its shadow memory among the random addresses of newer kernels.
run() { timeout 900 setarch --addr-no-randomize "$@"; }

# Ninja does not know that they depend on glib-order.o, so they are linked anew.
run_programs() {
  local program
  env -C "$build" rm -f app/clew "$@"
  ninja -C "$build" app/clew "$@"
  for program in "$@"; do run "$build/$program"; done
}

check_core() { run_programs tests/races/test-shared-state tests/test-scale-workers; }

check_window() { run_programs tests/test-window-{controls,findings,sheet,topology}; }

# Only the ranks get the tracer, since the launcher is not built with the sanitizer.
check_tracer() {
  local scenario bundle=$build/threads.clew
  ninja -C "$build" app/clew tracer/libclew-mpich.so tests/mpi/mpich-messages
  for scenario in threads racing-threads; do
    rm -rf "$bundle"
    mkdir "$bundle"
    run mpiexec.mpich -n 2 env UCX_MEM_EVENTS=no UCX_TLS=self,sm CLEW_YIELD=1 CLEW_OUTPUT="$bundle" \
      LD_LIBRARY_PATH="$build/tracer" LD_PRELOAD=libclew-mpich.so "$build/tests/mpi/mpich-messages" $scenario
    run "$build/app/clew" info "$bundle" | grep -F '{0,1}: finished'
  done
}

[ $# -gt 0 ] || set -- core window tracer
for part in "$@"; do
  declare -F "check_$part" >/dev/null || { echo "The parts are core, window and tracer." >&2; exit 2; }
done
need "${build_packages[@]}" "${test_packages[@]}"
set_up
for part in "$@"; do "check_$part"; done
echo "No races in: $*"
