core_sources += files(
  'builder.c',
  'describe.c',
  'event-class.c',
  'history.c',
  'hubs.c',
  'ledger.c',
  'logical-time.c',
  'order.c',
  'pairing.c',
  'signatures.c',
  'stored-tree.c',
  'waits.c',
)
