# Bash completion for clew, clew-gui and clew-mpi. Commands, options and the kinds of their values
# are read from --help, so they are those of the Clew that will run.
# shellcheck shell=bash

_clew_offer() {
  mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -W "$1" -- "$cur")
}

# Offers what the second group of a pattern matches in the lines of the help.
_clew_offer_from_help() {
  local line names=
  while IFS= read -r line; do
    [[ ! $line =~ $1 ]] || names+=" ${BASH_REMATCH[2]}"
  done <<<"${help%Example:*}"
  _clew_offer "$names"
}

# Sets `value` to what the help calls an option's value, or fails if it takes none.
_clew_find_value() {
  [[ $1 == -* && $help =~ $'\n  '("$1, --"[a-z-]+|(-.,\ )?"$1")=([^[:space:]]+) ]] &&
    value=${BASH_REMATCH[3]}
}

_clew_complete_value() {
  case $1 in
    *.ari) _filedir ari ;;
    FOLDER | *.clew) _filedir -d ;;
    FILE | OUT | TRACE | BUNDLE | GOOD | BAD | MAP.*) _filedir ;;
    KEY,...) mapfile -t COMPREPLY < <(compgen -P "${cur%"${cur##*,}"}" -W 'call site routine rank comm' -- "${cur##*,}") ;;
    *'|'*) _clew_offer "${1//|/ }" ;;
    PROGRAM) compopt -o filenames && mapfile -t COMPREPLY < <(compgen -c -- "$cur") ;;
    NAME) _clew_offer "$("${command[@]}" 2>/dev/null | sed -n 's/^. \([a-z]*-[^ ]*\) .*/\1/p')" ;;
  esac
}

# The usage line names the operands in capitals, after any verbs to choose from.
_clew_complete_operand() {
  local usage=${help%%$'\n'*} names
  usage=${usage#*'[OPTIONS] '}
  usage=${usage%%-*}
  if [[ $usage == *'FILE...]' || $usage == GOOD...* ]]; then
    _filedir
    return
  fi
  if [[ $usage != *'|'* ]]; then
    read -ra names <<<"${usage//[][]/}"
    _clew_complete_value "${names[$1]-}"
  elif (($1 == 0)); then
    _clew_offer "${usage//[^a-z]/ }"
  elif (($1 == 1)); then
    _clew_complete_value NAME
  fi
}

# What follows words[$1], which is --, is another command's line. COMP_WORDS is split at = too.
_clew_complete_other_command() {
  local i
  for ((i = $1; i < COMP_CWORD; i++)); do
    [[ ${COMP_WORDS[i]} != -- ]] || break
  done
  _command_offset $((i + 1))
}

_clew() {
  local cur prev words cword split
  _init_completion -s -n : || return
  local command=("${1/#\~\//$HOME/}") help value i n_operands=0
  help=$("${command[@]}" --help 2>/dev/null) || return
  for ((i = 1; i < cword; i++)); do
    if [[ ${words[i]} == -- ]]; then
      _clew_complete_other_command "$i"
      return
    elif [[ ${help%Options:*} == *Commands:*$'\n  '"${words[i]} "* ]]; then
      command+=("${words[i]}")
      help=$("${command[@]}" --help 2>/dev/null)
      n_operands=0
    elif [[ ${words[i]} != -* ]]; then
      ((++n_operands))
    elif [[ ${words[i]} != --gdb ]] && _clew_find_value "${words[i]}"; then
      ((++i))
    fi
  done
  # --gdb alone takes no value.
  if { [[ $prev != --gdb ]] || $split; } && _clew_find_value "$prev"; then
    _clew_complete_value "$value"
  elif [[ $cur == -* ]]; then
    _clew_offer_from_help '^  (-., )?(--[a-z-]+)'
  elif [[ $help == *$'\nCommands:'* ]]; then
    _clew_offer_from_help '^(  )([a-z]+)'
  else
    _clew_complete_operand "$n_operands"
  fi
}

complete -F _clew clew clew-gui clew-mpi
