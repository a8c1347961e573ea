test_programs += {
  'name': 'limits',
  'suite': 'core',
  'sources': files('capped.c', 'scripts.c', 'streams.c', 'text-files.c', 'traces.c'),
  'dependencies': workloads,
}
