test_programs += [
  {'name': 'outline', 'suite': 'core', 'sources': files('outline.c')},
  {'name': 'verdicts', 'suite': 'core', 'sources': files('verdicts.c')},
]
