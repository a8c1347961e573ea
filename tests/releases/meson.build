test_programs += {'name': 'releases', 'suite': 'core', 'sources': files('releases.c')}
