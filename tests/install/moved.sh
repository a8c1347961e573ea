#!/usr/bin/env bash
# moved.sh BUILD PREFIX LIBDIR MPI CASE... installs a build, moves it, and uses it there.
here=$(dirname "$(readlink -f "$0")")
# shellcheck source=tests/install/harness.sh
. "$here/harness.sh"

expect 0 meson install -C "$1" --no-rebuild --quiet --destdir "$scratch/staged"
mv "staged$2" 'moved here'
"$here/use.sh" "$(readlink -f 'moved here')" "${@:3}"
