test_programs += {'name': 'stacks-symbols', 'suite': 'core', 'sources': files('symbols.c')}
