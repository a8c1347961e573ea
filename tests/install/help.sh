#!/usr/bin/env bash
# help.sh BUILD PROGRAM... checks every --help, and the man page that is made of it.
build=$1
# shellcheck source=tests/install/harness.sh
. "$(dirname "$0")/harness.sh"
PATH=$build/app:$PATH
export LC_ALL=C
unset DISPLAY WAYLAND_DISPLAY
mapfile -t commands < <(for program in "${@:2}"; do list_commands "$program"; done)

# each CHECK calls it with the words of each command.
each() {
  local command words
  assert_contains "${commands[*]}" 'clew topology layout'
  for command in "${commands[@]}"; do
    read -ra words <<<"$command"
    "$1" "${words[@]}"
  done
}

check_help() {
  expect 0 "$@" --help
  assert_contains "$output" "Usage: $* "
  assert_contains "$output" $'\nExample:\n'
  assert_contains "${output#*Example:}" " $* "
  assert_equal "$(grep -E '.{81}|[^ -~]' <<<"$output")" ''
}

# An option that the command lacks is refused before --help is heeded.
check_example() {
  local line words
  [[ $1 == clew ]] || return 0
  while read -r line; do
    line=${line%% -- *}
    eval "words=(${line% > *.ari})"
    expect 0 "${words[@]}" --help
  done < <("$@" --help | sed '1,/^Example:/d' | grep -oP ' \Kclew .*')
}

check_page() {
  local name="$*" option text
  local page=$build/data/man/${name// /-}.1
  expect 0 mandoc -T lint -W warning "$page"
  text=$(mandoc -T ascii -O width=400 "$page" | sed 's/.\x08//g')
  assert_contains "$text" "$("$@" --help | sed -n '1s/^Usage: //p')"
  assert_contains "$text" "$("$@" --help | tail -n 1)"
  for option in $(list_options "$@"); do
    assert_contains "${text#*$'\nOPTIONS'}" "$option"
  done
}

test_help() { each check_help; }
test_examples() { each check_example; }
test_pages() { each check_page; }

test_help_as_a_command() {
  assert_equal "$(clew help topology layout)" "$(clew topology layout -h)"
  expect 2 clew topology layuot
  assert_contains "$output" "did you mean 'layout'?"
}

run_cases help examples pages help_as_a_command
