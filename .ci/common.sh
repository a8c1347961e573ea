# What ./run and .ci/run share.
# shellcheck shell=bash disable=SC2034

core_packages=(
  gcc libc6-dev meson ninja-build pkg-config
  libglib2.0-dev libjson-c-dev libcairo2-dev libpango1.0-dev libdw-dev libedit-dev
  libarchive-dev libzstd-dev libxxhash-dev zlib1g-dev libopen-trace-format2-dev fonts-dejavu-core
)
gui_packages=(
  libgtk-4-dev libadwaita-1-dev libgtksourceview-5-dev libxml2-utils adwaita-icon-theme librsvg2-common
)
mpi_packages=(mpich libmpich-dev)
build_packages=("${core_packages[@]}" "${gui_packages[@]}" "${mpi_packages[@]}")
test_packages=(g++ gfortran clang libclang-dev llvm libomp-dev opari2 dwz openmpi-bin libopenmpi-dev netpipe-mpich2 scalapack-mpi-test
  python3-mpi4py python3-pytest chromium gdb valgrind make cmake otf2-tools zstd xvfb xauth xdotool imagemagick dbus
  appstream bash-completion desktop-file-utils libgdk-pixbuf2.0-bin libglib2.0-bin mandoc shared-mime-info)
deb_packages=(build-essential debhelper libclang-dev llvm libopenmpi-dev)
bench_packages=(time eztrace)
lint_packages=(git clang-format clang-tidy shellcheck)

# Installs those of the packages that are missing. Away from Debian or without sudo, it can only name them.
need() {
  if ! command -v dpkg-query >/dev/null || ! command -v apt-get >/dev/null; then
    echo "This is not Debian. Clew needs your system's counterparts of: $*" >&2
    return
  fi
  local package missing=() sudo=()
  for package in "$@"; do
    dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing: ${missing[*]}" >&2
  [ "$(id -u)" = 0 ] || sudo=(sudo)
  if ! "${sudo[@]}" true; then
    echo "That takes sudo. Going on, in case they are here in another form." >&2
    return
  fi
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Prints "N passed, N failed" over the latest test runs of some build folders. Passes and skips count
# case by case. A failed case ends its program, so failures count programs.
tally() {
  local logs=("${@/%//meson-logs/testlog.json}") cases skipped failed
  cases=$(grep -ohE '\\nok [0-9]+ [^\\]*' "${logs[@]}" || true)
  skipped=$(grep -c '# SKIP' <<<"$cases" || true)
  failed=$(cat "${logs[@]}" | grep -cvE '"result": "(OK|SKIP)"' || true)
  printf '%d passed, %d failed' $(($(grep -c . <<<"$cases" || true) - skipped)) "$failed"
  [ "$skipped" = 0 ] || printf ', %d skipped' "$skipped"
  echo
}

# run_tests FOLDER [meson test arguments]
run_tests() {
  local status=0
  meson test -C "$1" --print-errorlogs "${@:2}" || status=$?
  tally "$1"
  return "$status"
}
