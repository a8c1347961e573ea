#!/bin/sh
# make-page.sh PAGE VERSION DATE MORE PROGRAM [SUBCOMMAND...] prints a man page made from --help.
set -eu
page=$1 version=$2 date=$3 more=$4
shift 4
"$@" --help | awk -v page="$page" -v version="$version" -v date="$date" -v more="$more" \
  -f "$(dirname "$0")/page.awk"
