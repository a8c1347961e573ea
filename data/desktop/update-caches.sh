#!/bin/sh
# update-caches.sh DATADIR: tells the desktop of what `meson install` has put there.
set -eu
# A package's own triggers do this.
[ -z "${DESTDIR:-}" ] || exit 0
cd "$MESON_INSTALL_PREFIX"
cd "$1"

try() {
  if command -v "$1" >/dev/null; then "$@"; fi
}

try update-mime-database mime
try update-desktop-database -q applications
# A cache that exists hides new icons; one made here would hide the next program's.
[ ! -f icons/hicolor/icon-theme.cache ] || try gtk4-update-icon-cache -qtf icons/hicolor
