# What the tests of the install share. A case is a function that fails at its first failing command.
# shellcheck shell=bash
set -uo pipefail

scratch=$(mktemp -d -t 'clew test XXXXXX')
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit
export XDG_STATE_HOME=$scratch XDG_DATA_HOME=$scratch XDG_CACHE_HOME=$scratch XDG_CONFIG_HOME=$scratch

fail() {
  printf '%s\n' "$@" >&2
  exit 1
}

assert_equal() {
  [[ $1 == "$2" ]] || fail "Expected: $2" "Got:      $1"
}

assert_contains() {
  [[ $1 == *"$2"* ]] || fail "Expected '$2' in:" "$1"
}

# expect STATUS COMMAND... leaves both outputs in $output.
expect() {
  local status=0
  output=$(timeout --kill-after=10 120 "${@:2}" 2>&1 </dev/null) || status=$?
  [[ $status == "$1" ]] || fail "Status $status, not $1, from: ${*:2}" "$output"
}

# Prints the words of a command and of all those under it, a command a line.
list_commands() {
  local name
  echo "$*"
  for name in $("$@" --help | awk '/^Commands:/, /^$/ { if (/^  [a-z]/) print $1 }'); do
    list_commands "$@" "$name"
  done
}

list_options() {
  "$@" --help | sed -n '/^Options:/,/^$/p' | grep -oE '^  (-., )?--[a-z-]+' | grep -oE -- '--.*'
}

# Reports in TAP.
run_cases() {
  local name number=0 status=0 result
  echo "1..$#"
  for name in "$@"; do
    # Not as a condition, where bash would ignore -e.
    (set -e; shopt -s inherit_errexit; "test_$name") >&2
    result=$?
    [[ $result == 0 ]] || { status=1; printf 'not '; }
    echo "ok $((++number)) $name"
  done
  return "$status"
}
