core_sources += files(
  'label.c',
  'node.c',
  'ready-made.c',
  'tree-builder.c',
  'tree.c',
)
