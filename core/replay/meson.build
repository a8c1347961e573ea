core_sources += files(
  'halting.c',
  'plan-calls.c',
  'plan-endings.c',
  'plan-meetings.c',
  'plan-messages.c',
  'plan-requests.c',
  'plan.c',
  'planner.c',
  'reports.c',
  'signature.c',
  'stacks.c',
)
