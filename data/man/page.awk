# Turns a --help into a man page. The variables are `page`, its name; `version` and `date`; and
# `more`, a file with further sections.

function escape(text) {
  gsub(/\\/, "\\e", text)
  gsub(/-/, "\\-", text)
  gsub(/'/, "\\(aq", text)
  return text ~ /^\./ ? "\\&" text : text
}

# What stands in backquotes is bold. They may span lines.
function prose(text) {
  text = escape(text)
  while (sub(/`/, is_bold ? "\\fR" : "\\fB", text))
    is_bold = !is_bold
  return text
}

function bold(text) {
  return "\\fB" escape(text) "\\fR"
}

function print_head(summary) {
  printf ".TH %s 1 %s \"Clew %s\" \"User Commands\"\n", escape(toupper(page)), date, version
  # Neither options nor the names of files may be broken.
  print ".nh\n.ad l\n.SH NAME"
  sub(/\.$/, "", summary)
  print escape(page) " \\- " tolower(substr(summary, 1, 1)) escape(substr(summary, 2))
  split(usage, parts, / \[OPTIONS\] /)
  gsub(/[A-Z]+(\.ari)?/, "\\fI&\\fR", parts[2])
  gsub(/-/, "\\-", parts[2])
  print ".SH SYNOPSIS\n" bold(parts[1]) " [\\fIOPTIONS\\fR] " parts[2] "\n.SH DESCRIPTION"
}

function print_term(term,    at) {
  at = index(term, "=")
  if (section == "Commands:")
    print ".TP\n" bold(page "-" term) "(1)"
  else if (at)
    print ".TP\n" bold(substr(term, 1, at - 1)) "=\\fI" escape(substr(term, at + 1)) "\\fR"
  else
    print ".TP\n" bold(term)
}

function print_row(    row, gap) {
  row = substr($0, 3)
  if (row !~ /^ /) {
    gap = index(row "  ", "  ")
    print_term(substr(row, 1, gap - 1))
    row = substr(row, gap)
  }
  sub(/^ +/, "", row)
  if (row != "")
    print prose(row)
}

NR == 1 { usage = substr($0, length("Usage: ") + 1); next }
NR == 3 { print_head($0) }
$0 == "" { is_new_paragraph = NR > 2; next }

/^[A-Z][a-z]+:$/ {
  section = $0
  print section == "Example:" ? ".SH EXAMPLES\n.EX" : ".SH " toupper(substr($0, 1, length($0) - 1))
  next
}

section == "" {
  if (is_new_paragraph)
    print ".PP"
  is_new_paragraph = 0
  print prose($0)
  next
}

section == "Example:" { print escape(substr($0, 3)); next }
{ print_row() }

END {
  if (section != "Example:") {
    print page ": its help does not end in an example" >"/dev/stderr"
    exit 1
  }
  print ".EE"
  while ((getline line <more) > 0)
    print line
}
