test_programs += {'name': 'bundles', 'suite': 'core', 'sources': files('bundles.c'), 'env': {'CLEW_THREADS': '1'}}
