core_sources += files(
  'arguments.c',
  'collectives.c',
  'data.c',
  'divergence.c',
  'membership.c',
  'pairs.c',
  'part-lists.c',
  'review.c',
  'setups.c',
  'turns.c',
  'votes.c',
)
