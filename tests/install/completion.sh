#!/usr/bin/env bash
# completion.sh BUILD SCRIPT presses Tab in a real bash.
build=$1 script=$2
# shellcheck source=tests/install/harness.sh
. "$(dirname "$0")/harness.sh"
PATH=$build/app:$PATH
mkdir 'my run.clew'
touch 'my model.ari' 'notes on it.txt'

# Types each line and then Tab, and prints what the line has become.
press_tab() {
  {
    printf '. %q\n' /usr/share/bash-completion/bash_completion "$script"
    cat <<'BASH'
bind -x '"\C-t": echo "$READLINE_LINE"; READLINE_LINE='
BASH
    printf '%s\t\024' "$@"
  } | HISTFILE='' INPUTRC=/dev/null timeout 120 bash --norc -i 2>/dev/null
}

# assert_completes TYPED RESULT [TYPED RESULT...]
assert_completes() {
  local typed=() results=()
  while (($#)); do
    typed+=("$1") results+=("$2")
    shift 2
  done
  assert_equal "$(press_tab "${typed[@]}")" "$(printf '%s\n' "${results[@]}")"
}

# A word that is offered gets a space after it, unless it begins another.
test_every_word() {
  local command words options option pairs=()
  while read -r command; do
    read -ra words <<<"$command"
    pairs+=("$command" "$command ")
    options=$(list_options "${words[@]}")
    for option in $options; do
      [[ $options == *"$option"[a-z-]* ]] || pairs+=("$command $option" "$command $option ")
    done
  done < <(list_commands clew | tail -n +2)
  assert_contains "${pairs[*]}" 'clew topology measure --layout'
  assert_completes "${pairs[@]}"
}

test_files() {
  assert_completes \
    'clew info my\ r' 'clew info my\ run.clew/' \
    'clew info "notes o' 'clew info "notes on it.txt" ' \
    'clew query --json t.csv my\ m' 'clew query --json t.csv my\ model.ari ' \
    'clew query t.csv note' 'clew query t.csv note' \
    'clew query -e x note' 'clew query -e x notes\ on\ it.txt ' \
    'clew replay --script=my\ m' 'clew replay --script=my\ model.ari ' \
    'clew replay --gdb my\ r' 'clew replay --gdb my\ run.clew/' \
    'clew stacks a.json note' 'clew stacks a.json notes\ on\ it.txt ' \
    'clew record -o my' 'clew record -o my\ run.clew/' \
    'clew export -o out.csv my\ r' 'clew export -o out.csv my\ run.clew/'
}

test_values() {
  assert_completes \
    'clew export --format pe' 'clew export --format perfetto ' \
    'clew record --mpi=o' 'clew record --mpi=openmpi ' \
    'clew record --timeout my' 'clew record --timeout my' \
    'clew config sh' 'clew config show ' \
    'clew config show gcc-mpi-tr' 'clew config show gcc-mpi-trace '
}

test_other_command() {
  assert_completes \
    'clew record --mpi=mpich -- sha256su' 'clew record --mpi=mpich -- sha256sum ' \
    'clew record -- clew infe' 'clew record -- clew infer '
}

run_cases every_word files values other_command
