# Where each harness starts from: inputs out of the tests and data, and words out of its parser.
# Each prepare_NAME fills the folder $seeds and the file $dictionary.
# shellcheck shell=bash disable=SC2154

# The string literals of C files, one a line and still quoted, with adjacent ones joined.
literals() {
  cat "$@" | sed -zE 's/"\s*\n\s*"//g' | grep -v '^#include' | grep -oP '"(\\.|[^"\\])+"' | sort -u
}

# The short ones make a dictionary as they stand.
words_of() { literals "$@" | grep -E '^"[ -~]{2,24}"$' | grep -v '[\\%]' >>"$dictionary"; }

seed() { cat >"$(mktemp -p "$seeds" XXXXXXXX)"; }

seed_files() {
  local file
  for file in "$@"; do seed <"$file"; done
}

# seed_literals PATTERN FILE...: those that match, as they are and with blanks as line ends.
seed_literals() {
  local text
  literals "${@:2}" | grep -E "$1" | sed -E 's/^"|"$//g; s/\\"/"/g' | while IFS= read -r text; do
    printf '%b' "$text" | seed
    printf '%b' "$text" | tr ' ' '\n' | seed
  done
}

archive() { tar --format=ustar --blocking-factor=1 --create "$@"; }

prepare_script() {
  words_of core/lang/*.c core/sheet/*.c core/plot/plot.c
  seed_files tests/cases/*/script.ari data/*/*.ari
  seed_literals '(match|print|def) ' tests/language/{live,patterns}.c tests/cli/*.c
  # Each statement and example in the manual, after a match for its formulas to work on.
  local line start='pch step = P? send: W receive: R onall PROCS; match run = < step* > REMAINDER'
  sed -nE 's/^\? //p; s/^\|.*\| \x60(.*)\x60 \| \x60.*\x60 \|$/print \1/p' docs/language.md |
    while IFS= read -r line; do printf '%s\n' "$start" "$line" | seed; done
}

prepare_table() {
  words_of core/formats/{table/*,facts}.c core/history/history.c tracer/format/functions.def
  seed_files tests/cases/*/events.csv
  seed_literals '(pid|rank).*type' tests/{formats,check,language}/*.c
}

prepare_streams() {
  local bundle recorded=build-fuzz/recorded
  words_of core/formats/stream/*.c tracer/format/functions.def
  if [ ! -d $recorded ]; then
    ./run build
    tests/fuzz/record-seeds.sh $recorded.new
    mv $recorded.new $recorded
  fi
  find tests $recorded -type d -name '*.clew' |
    while IFS= read -r bundle; do cat "$bundle"/rank-?.stream | seed; done
}

prepare_manifest() {
  words_of core/formats/bundle/manifest.c
  printf '"%s"\n' null true '[]' '{}' 1e999 '\\u0000' >>"$dictionary"
  seed_files tests/*/*.clew/manifest.json
}

prepare_answer() {
  words_of core/formats/bundle/thread-stacks.c
  # A module and a thread that faulted, with a frame of each kind.
  printf '\1\4\1m\1f\3\1\7\5\2\0\1\4\2\0\2\10\0\6\2\0\3\7\5\11\1f\1p' | seed
}

prepare_pack() {
  local bundle=tests/bundles/version-1.clew file
  words_of core/formats/{pack/pack.c,pack/pack-format.h,formats.h}
  archive -C "$bundle" manifest.json rank-0.stream rank-1.stream | seed
  archive -C tests/cases --transform 's/.*csv/trace/;s/.*ari/session.ari/' \
    multicast/{events.csv,script.ari} user-fields/expected.txt | seed
  for file in tests/structure/profile.json tests/cases/multicast/events.csv; do
    archive --transform 's/.*/trace/' "$file" | seed
  done
  # Labelled, so that the label and the frame are changed too.
  {
    printf '\x5c\x2a\x4d\x18\x10\0\0\0clewz\0\1\0\0\x08\0\0\0\0\0\0'
    archive --transform 's/.*/trace/' tests/cases/multicast/events.csv | zstd --no-check
  } | seed
}

prepare_profile() {
  words_of core/formats/frames/*.c
  printf '"%s"\n' null NaN -Infinity '[]' '{}' 1e999 '\\u0000' >>"$dictionary"
  seed_files tests/structure/profile.json
  seed_literals '\{.*:' tests/structure/profiles.c
}

prepare_matrix() {
  words_of core/topology/{matrix,measurement}.c core/formats/table/csv.c
  seed_literals '[0-9].*[,;{].*[0-9]' tests/topology/files.c
  seed <<<'{"kind":"clew-topology","version":1,"ranks":[{"host":"a","node":0},{"host":"a","node":0},
    {"host":"b","node":1}],"latency":[[null,1e-6,5e-6],[1e-6,null,6e-6],[5e-6,7e-6,null]],
    "bandwidth":[[null,9e9,1e9],[9e9,null,1e9],[1e9,null,null]]}'
}

prepare_stacks() {
  words_of core/stacks/{json,folding}.c
  seed <<<'{"format":"clew-stacks","version":1,"notes":[{"ranks":[3],"text":"finished"}],"stacks":[
    {"ranks":[0,2],"thread":"main","frames":[{"function":"pmpi_wait_","owner":"runtime"},
    {"function":"f<int>","file":"a.py","line":3,"place":"a.py:3","owner":"program"}]},
    {"ranks":[1],"thread":"faulted","frames":[{"place":"x.so+0x1","owner":"system"}]}]}'
}

prepare_selection() {
  words_of core/instrumentation/selection.c
  sed -n '/^    BEGIN_/,/^    END_/p' docs/structure.md | seed
  seed_literals 'BEGIN_' tests/structure/*.c
}

prepare_config() {
  words_of core/instrumentation/config.c
  seed_literals 'Configuration\]|^"(gcc|clang)-' tests/structure/*.c core/instrumentation/config.c
}

prepare_suppressions() {
  words_of core/review/suppressions.c
  printf '{\n  known\n  Clew:deadlock\n  fun:MPI_Recv\n  ...\n  src:permutation.c:14\n  obj:*mpi*\n}\n' | seed
  seed_literals 'Clew:' tests/review/*.c
}

# The first has each kind of record within a call. The second also has the facts of Clew's own.
prepare_archive() {
  local kind own names=(main MPI_{Send,Recv,Isend,Wait,Bcast,Put,Win_{fence,lock,post,start,complete},File_write_all})
  words_of core/formats/otf2/*.[ch] core/formats/facts.c core/history/history.c
  for own in '' '\x1f\0\x0d\x0b\x0e\0\0\0\x1e\x01\x0f\x08\0\0\0\0\x1e\x02\x10\x08\0\0\0\0'; do
    {
      printf '%s\n' "${names[@]}" CLEW::fact 'regions calls 0' CLEW::{send,call,stack,tag}
      printf '\0%b' "$own"
      for kind in {2..40}; do
        printf '\0\7%b\0\0\0\0\0' "\\x$(printf %x $((kind % 12 + 1)))"
        printf '%b\7\1\0\0\10\0\0' "\\x$(printf %x "$kind")"
        printf '\1\7%b\0\0\0\0\0' "\\x$(printf %x $((kind % 12 + 1)))"
      done
    } | seed
  done
}
