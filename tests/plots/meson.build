test_programs += [
  {'name': 'units', 'suite': 'core', 'sources': files('units.c')},
]
