test_programs += [
  {'name': 'units', 'suite': 'core', 'sources': files('units.c')},
  {'name': 'figures', 'suite': 'core', 'sources': files('figures.c')},
]
