#!/usr/bin/env bash
# Usage: run.sh [SECONDS] [NAME...]
# Fuzzes each parser, or those named, for 600 seconds each. A later run goes on from the inputs that
# an earlier one kept in build-fuzz/campaigns.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/../.."
. .ci/common.sh
. tests/fuzz/seeds.sh

campaigns=$PWD/build-fuzz/campaigns
seconds=600
if [[ ${1:-} =~ ^[1-9][0-9]*$ ]]; then
  seconds=$1
  shift
fi
mapfile -t known < <(compgen -A function prepare_ | sed 's/^prepare_//')
for name in "$@"; do
  [[ " ${known[*]} " == *" $name "* ]] || { echo "The parsers are: ${known[*]}" >&2; exit 2; }
done
[ $# -gt 0 ] || set -- "${known[@]}"

# An empty GArray has no data, and clang's check on pointers objects to adding 0 to that.
build() {
  need "${build_packages[@]}" clang libclang-rt-dev llvm zstd
  [ -f build-fuzz/build.ninja ] ||
    CC=clang meson setup build-fuzz --buildtype=debug -Doptimization=1 \
      -Db_sanitize=address,undefined -Db_lundef=false -Dgui=disabled -Dtracer=disabled \
      -Dc_args='-fsanitize=fuzzer-no-link -fno-sanitize=pointer-overflow -fno-sanitize-recover=all' >/dev/null
  ninja -C build-fuzz tests/fuzz/fuzzer
}

prepare() {
  local seeds=$campaigns/$1/seeds dictionary=$campaigns/$1/dictionary
  rm -rf "$seeds" "$dictionary"
  mkdir -p "$seeds" "$campaigns/$1/corpus"
  "prepare_$1"
  [ ! -d "tests/fuzz/findings/$1" ] || seed_files "tests/fuzz/findings/$1"/*
}

# A fatal warning from GLib is a SIGTRAP, for which libFuzzer would not keep the input.
fuzz() {
  local name=$1 folder=$campaigns/$1 root=$PWD status=0
  env -C "$scratch" -u DEBUGINFOD_URLS CLEW_HARNESS="$name" CLEW_SOURCE_ROOT="$root" \
    CLEW_THREADS=1 CLEW_CACHE_SIZE=0 TMPDIR="$scratch" G_DEBUG=fatal-warnings G_SLICE=always-malloc \
    ASAN_OPTIONS=handle_sigtrap=1:malloc_context_size=8 \
    LSAN_OPTIONS="suppressions=$root/tests/leaks.supp" UBSAN_OPTIONS=print_stacktrace=1 \
    "$root/build-fuzz/tests/fuzz/fuzzer" -max_total_time="$seconds" -max_len=16384 -timeout=20 \
    -rss_limit_mb=2048 -dict="$folder/dictionary" -artifact_prefix="$folder/" "$folder"/{corpus,seeds} \
    2>"$folder/log" || status=$?
  if [ "$status" = 0 ]; then
    echo "$name: $(grep -m 1 DONE "$folder/log")"
  else
    echo "$name: FAILED; see $folder/log"
    grep -E 'SUMMARY|Test unit written' "$folder/log"
  fi
  return "$status"
}

build
# The harnesses write a file for each input, which is best kept in memory.
scratch=$(mktemp -d -p /dev/shm 2>/dev/null || mktemp -d)
trap 'rm -rf "$scratch"' EXIT
failed=0
for name in "$@"; do
  prepare "$name"
  fuzz "$name" || failed=1
done
exit "$failed"
