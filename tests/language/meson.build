test_programs += [
  {'name': 'cases', 'suite': 'core', 'sources': files('cases.c')},
]
