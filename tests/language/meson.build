test_programs += [
  {'name': 'cases', 'suite': 'core', 'sources': files('cases.c')},
  {'name': 'order', 'suite': 'core', 'sources': files('order.c', 'model.c')},
  {
    'name': 'matcher',
    'suite': 'core',
    'sources': files('matcher.c', 'model.c', 'naive-chain.c', 'naive-ptchain.c', 'shapes.c'),
  },
  {'name': 'live', 'suite': 'core', 'sources': files('live.c', 'model.c')},
  {'name': 'patterns', 'suite': 'core', 'sources': files('patterns.c')},
  {'name': 'transcripts', 'suite': 'core', 'sources': files('transcripts.c')},
  {'name': 'long-matches', 'suite': 'core', 'sources': files('long-matches.c')},
]
