test_programs += [
  {'name': 'make-pattern', 'suite': 'core', 'sources': files('make-pattern.c')},
  {'name': 'refine', 'suite': 'core', 'sources': files('refine.c')},
  {'name': 'search', 'suite': 'core', 'sources': files('search.c')},
]
