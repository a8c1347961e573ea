#!/usr/bin/env bash
# use.sh PREFIX LIBDIR MPI CASE... uses an installed Clew from an unrelated folder. Most cases need
# `record` before them.
prefix=$1 libdir=$1/$2 mpi=$3
# shellcheck source=tests/install/harness.sh
. "$(dirname "$0")/harness.sh"
PATH=$prefix/bin:$PATH
examples=$prefix/share/clew/examples
export PKG_CONFIG_PATH=$libdir/pkgconfig
export HWLOC_COMPONENTS=-gl # as in tests/meson.build
unset LD_LIBRARY_PATH
launcher=("mpiexec.$mpi" -n 2)
[[ $mpi == mpich ]] || launcher+=(--oversubscribe --mca btl 'self,vader')

test_record() {
  expect 0 clew record -o 'my run.clew' --timeout 100 --yield -- \
    "${launcher[@]}" "$libdir/clew/examples/permutation"
  assert_contains "$output" 'recorded 2 ranks'
  expect 0 clew query 'my run.clew' "$examples/permutation.ari"
  expect 0 clew export 'my run.clew' -o events.csv
  assert_contains "$(<events.csv)" 'permutation.c:13'
}

# Through a link, as from ~/bin.
test_patterns() {
  printf 'pid,type,peer\n0,W,1\n0,R,1\n1,W,0\n1,R,0\n' >table.csv
  ln -s "$prefix/bin/clew" linked
  expect 0 ./linked query table.csv --json -e 'include "ring"'
  assert_contains "$output" "\"$prefix/share/clew/patterns/ring.ari\""
}

test_replay() {
  expect 0 clew replay 'my run.clew' --timeout 100 --json
  assert_contains "$output" '"exited"'
}

test_probe() {
  expect 0 clew topology measure -o machine.json -- "${launcher[@]}"
  assert_contains "$output" 'measured 2 ranks'
}

test_wrapper() {
  export CLEW_CONFIG=gcc-mpi-profile CLEW_OPTIONS=--no-fallback
  expect 0 clew-cc "$examples"/halo*.c -o 'my halo'
  expect 0 ldd 'my halo'
  assert_contains "$output" "$libdir/clew/libclew-$mpi.so"
  expect 0 clew record -o halo.clew --timeout 100 --yield -- "${launcher[@]}" './my halo'
  expect 0 clew query halo.clew -e 'with calls foreach main print calls'
}

# pkg-config escapes spaces for a shell to read.
compile() {
  local flags
  flags=$(pkg-config --cflags --libs "$1")
  eval "expect 0 \"\${@:2}\" $flags"
}

test_header() {
  compile clew "mpicc.$mpi" -M "$examples/halo.c"
  assert_contains "$output" 'include/clew/clew.h'
}

# The program lies elsewhere and names the library by a relative path, so only the library's own
# place can lead to the patterns.
test_library() {
  printf 'pid,type,peer\n0,W,1\n1,R,0\n' >pair.csv
  compile libclew cc "$examples/embed.c" -o embed
  expect 0 env LD_LIBRARY_PATH="$libdir" ./embed pair.csv sent.png
  test -s sent.png
  cat >include.c <<'C'
#include <libclew.h>
#include <unistd.h>
int main(void) {
    char *error = 0;
    LibclewSession *session = libclew_open("pair.csv", 0, &error);
    return chdir("/") || libclew_run(session, "include \"ring\"", 0, &error) == LIBCLEW_ERROR;
}
C
  compile libclew cc include.c -o include
  ln -s "$libdir" libraries
  expect 0 env LD_LIBRARY_PATH=libraries ./include
}

# recipe FILE makes a project of the manual's block that begins with that name. Its program leaks a
# request if LEAKS is set, and exits with 0 all the same.
recipe() {
  mkdir -p "my $1/bin"
  cd "my $1"
  sed -n "/^# $1\$/,/^\`\`\`/p" "$prefix/share/doc/clew/docs/ci.md" | sed '$d' >"$1"
  printf '#!/bin/sh\nexec %s "$@"\n' "${launcher[0]} ${launcher[*]:3}" >bin/mpiexec
  chmod +x bin/mpiexec
  PATH=$PWD/bin:$PATH
  cat >solver.c <<'C'
#include <mpi.h>
#include <stdlib.h>
int main(void) {
    MPI_Request request;
    MPI_Init(0, 0);
    MPI_Ibarrier(MPI_COMM_SELF, &request);
    if (!getenv("LEAKS"))
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    return MPI_Finalize();
}
C
}

test_ctest() {
  recipe CMakeLists.txt
  printf '{\nknown\nClew:leaked-request\nsrc:solver.c:6\n}\n' >known.supp
  expect 0 cmake -B build -DCMAKE_BUILD_TYPE=Debug "-DMPI_C_COMPILER=mpicc.$mpi" "-DMPIEXEC_EXECUTABLE=$PWD/bin/mpiexec"
  expect 0 cmake --build build
  expect 0 ctest --test-dir build
  assert_equal "$(find build -name '*.clew')" ''
  expect 8 env LEAKS=1 ctest --test-dir build --output-on-failure
  assert_contains "$output" 'MPI_Ibarrier at solver.c:6'
  assert_contains "$output" '1 tests failed out of 2'
  expect 1 clew check build/clew-runs/*.clew
}

test_meson() {
  recipe meson.build
  expect 0 env "CC=mpicc.$mpi" meson setup build
  expect 0 meson test -C build --setup clew
  expect 1 env LEAKS=1 meson test -C build --setup clew --print-errorlogs
  assert_contains "$output" 'MPI_Ibarrier at solver.c:6'
}

test_pytest() {
  recipe test_solver.py
  expect 0 "mpicc.$mpi" -g solver.c -o solver
  expect 0 pytest-3 --basetemp runs
  expect 1 env LEAKS=1 pytest-3 --basetemp runs
  assert_contains "$output" 'MPI_Ibarrier at solver.c:6'
}

test_manual() {
  local page link
  for page in "$prefix"/share/doc/clew/{README,docs/*}.md; do
    while read -r link; do
      [[ -e ${page%/*}/$link ]] || fail "$page links to $link, which is not installed"
    done < <(grep -oP '\]\(\K[\w./-]+(?=[#)])' "$page")
  done
  expect 0 ls "$prefix"/share/man/man1/clew{,-record}.1* "$prefix/share/bash-completion/completions/clew" \
    "$prefix/share/gtksourceview-5/language-specs/clew.lang"
  assert_equal "$(find "$libdir" "$prefix/share" -path '*/clew/*' -xtype l)" ''
}

# Its clients end with it.
start_display() {
  mkfifo display
  Xvfb -displayfd 3 -nolisten tcp -noreset 3>display 2>/dev/null &
  server=$!
  trap 'kill "$server"; rm display' EXIT
  read -r -t 60 number <display
  export DISPLAY=:$number GDK_BACKEND=x11 GSK_RENDERER=cairo GTK_A11Y=none DBUS_SESSION_BUS_ADDRESS=disabled:
  export LC_ALL=C.UTF-8 # or xdotool cannot search a title with a dash in it
}

await_window() {
  expect 0 xdotool search --sync --name "^$1 .* Clew\$"
}

test_window() {
  start_display
  timeout 150 clew open 'my run.clew' "$examples/permutation.ari" >/dev/null 2>&1 &
  await_window 'my run.clew'
}

test_desktop() {
  local entry=$prefix/share/applications/org.clew.Clew.desktop
  start_display
  cp -r 'my run.clew' 'by stream.clew'
  expect 0 clew export 'my run.clew' -o 'a pack.clewz'
  gio launch "$entry" 'a pack.clewz' >/dev/null 2>&1
  gio launch "$entry" 'by stream.clew/rank-1.stream' >/dev/null 2>&1
  await_window 'a pack.clewz'
  await_window 'by stream.clew'
}

test_no_window() {
  expect 2 clew open
  assert_contains "$output" 'built without its window'
}

test_no_tracer() {
  expect 2 clew record -- true
  assert_contains "$output" 'built without MPI'
}

run_cases "${@:4}"
