core_sources += files(
  'buffered-sends.c',
  'buffering.c',
  'loose-ends.c',
  'messages.c',
  'pasts.c',
  'races.c',
  'ready-sends.c',
  'requests.c',
  'schedule.c',
)
