core_sources += files(
  'ast.c',
  'lexer.c',
  'parse-expr.c',
  'parse-pattern.c',
  'parse-statement.c',
  'parser.c',
  'slips.c',
  'source.c',
)
