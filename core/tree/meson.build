core_sources += files(
  'node.c',
  'tree-builder.c',
  'tree.c',
)
