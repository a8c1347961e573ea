core_sources += files(
  'node.c',
  'ready-made.c',
  'tree-builder.c',
  'tree.c',
)
