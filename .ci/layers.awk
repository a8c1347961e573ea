# Holds every #include to the table of folders in docs/architecture.md, which is the first file
# given. The others are the sources. A folder may use what its row names, and what those may use.

function fail(message) {
  print FILENAME ":" FNR ": " message
  has_failed = 1
}

# The folder of the table that a file lies in, or "" for a folder of core/ that has no row.
function row_of(path) {
  while (sub(/[^\/]+\/?$/, "", path) && path != "")
    if (path in uses)
      return path
  return ""
}

# A word under "Uses" is a top folder with all that is in it, or else a folder beside the row's.
function is_named(row, other,    top, words, n, i) {
  top = substr(row, 1, index(row, "/"))
  n = split(uses[row], words, /[^A-Za-z]+/)
  for (i = 1; i <= n; i++)
    if (index(other, words[i] "/") == 1 || other == top words[i] "/")
      return 1
  return 0
}

function allow(row, used,    other) {
  may_use[row, used] = 1
  for (other in uses)
    if (!((row, other) in may_use) && is_named(used, other))
      allow(row, other)
}

# Where the compiler finds a header: beside the source, in its top folder, or else further down.
function find_header(name,    folder, i, roots) {
  for (folder = FILENAME; sub(/[^\/]+\/?$/, "", folder) && folder != "";)
    if ((folder name) in is_source)
      return folder name
  split("core/ system/ tracer/ ui/ app/", roots, " ")
  for (i = 1; i in roots; i++)
    if ((roots[i] name) in is_source)
      return roots[i] name
  return ""
}

function check_own_header(row, header) {
  # The layouts of files and of CPython and the table of functions are all that core shares with the tracer.
  if (header == "" || (row ~ /^(core|app)/ && header ~ /^tracer\/(format\/|python\/(layout|lines)\.h$|.*-format\.h$)/))
    return
  if (!((row, row_of(header)) in may_use))
    fail(row " may not use " header)
}

function check_library(row, header) {
  if (row ~ /^(system|tracer)/ && header ~ /^(glib|gio|gobject|json|cairo|pango|gtk|gdk|adwaita)/)
    fail(row " is loaded into traced programs, and may not use " header)
  else if (row !~ /^tracer/ && header == "mpi.h")
    fail(row " may not use MPI")
  else if (row ~ /^core/ && header ~ /^(gtk|gdk|adwaita)/)
    fail(row " may not use GTK")
}

BEGIN {
  for (i = 2; i < ARGC; i++)
    is_source[ARGV[i]] = 1
}

NR == FNR {
  if (split($0, cells, /[|]/) == 5 && split(cells[2], parts, /`/) == 3 && parts[2] ~ /\/$/)
    uses[parts[2]] = cells[4]
  next
}

FNR == 1 {
  own = row_of(FILENAME)
  if (own == "")
    fail("its folder has no row in " ARGV[1])
  else if (!((own, own) in may_use))
    allow(own, own)
}

own != "" && /^#include ["<]/ {
  name = substr($2, 2, length($2) - 2)
  check_library(own, name)
  if ($2 ~ /^"/)
    check_own_header(own, find_header(name))
}

END { exit has_failed }
