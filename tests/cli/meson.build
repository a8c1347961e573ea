test_programs += [
  {'name': 'query', 'suite': 'core', 'sources': files('query.c')},
  {'name': 'prompt', 'suite': 'core', 'sources': files('prompt.c')},
  {'name': 'terminal', 'suite': 'core', 'sources': files('terminal.c')},
]
