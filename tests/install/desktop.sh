#!/usr/bin/env bash
# desktop.sh BUILD SOURCE VERSION checks what is installed for the desktop.
build=$1 source=$2 version=$3
# shellcheck source=tests/install/harness.sh
. "$(dirname "$0")/harness.sh"
files=$source/data/desktop/org.clew.Clew

test_entry() {
  expect 0 desktop-file-validate "$files.desktop"
  assert_equal "$output" ''
}

test_metainfo() {
  expect 0 appstreamcli validate --no-net "$files.metainfo.xml"
}

test_icons() {
  expect 0 gdk-pixbuf-thumbnailer "$files.svg" icon.png
  expect 0 gdk-pixbuf-thumbnailer "$files-symbolic.svg" symbolic.png
}

test_versions() {
  assert_contains "$(grep -m 1 '<release ' "$files.metainfo.xml")" "version=\"$version\""
  assert_contains "$(head -n 1 "$source/debian/changelog")" "($version)"
}

type_of() {
  gio info -a standard::content-type "$1" | sed -n 's/.*standard::content-type: //p'
}

# Without their endings too, which holds the magic numbers to those that Clew writes.
test_types() {
  local bundle=$source/tests/bundles/version-1.clew file
  mkdir -p mime/packages
  cp "$files.xml" mime/packages
  expect 0 update-mime-database "$scratch/mime"
  assert_equal "$output" ''
  expect 0 "$build/app/clew" export "$bundle" -o run.clewz
  expect 0 "$build/app/clew" export "$bundle" -o run.otf2
  cp run.clewz pack
  cp "$bundle/rank-0.stream" stream
  for file in run.clewz pack "$bundle/rank-0.stream" stream run.otf2; do
    assert_contains "$(grep ^MimeType= "$files.desktop" | tr '=' ';')" ";$(type_of "$file");"
  done
  assert_equal "$(type_of "$source/data/examples/image.ari")" text/x-clew
}

run_cases entry metainfo icons versions types
