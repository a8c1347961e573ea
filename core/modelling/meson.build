core_sources += files(
  'chain-draft.c',
  'event-kind.c',
  'ignore.c',
  'make-pattern.c',
  'new-names.c',
  'order.c',
  'refine.c',
  'rounds.c',
  'script-edit.c',
  'snapping.c',
  'split.c',
)
