core_sources += files(
  'draft.c',
  'frames.c',
  'halting.c',
  'plan-calls.c',
  'plan-endings.c',
  'plan-meetings.c',
  'plan-messages.c',
  'plan-requests.c',
  'plan.c',
  'reports.c',
  'signature.c',
)
