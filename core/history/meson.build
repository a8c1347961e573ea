core_sources += files(
  'builder.c',
  'describe.c',
  'event-class.c',
  'history.c',
  'hubs.c',
  'logical-time.c',
  'order.c',
  'pairing.c',
  'stored-tree.c',
  'waits.c',
)
