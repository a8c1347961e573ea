foreach name : ['tables', 'cut-exports', 'otf2', 'exports', 'packs', 'privacy', 'leftovers']
  test_programs += [
    {'name': 'formats-' + name, 'suite': 'core', 'sources': files(name + '.c', 'histories.c')},
  ]
endforeach
test_programs += [
  {'name': 'formats-contents', 'suite': 'core', 'sources': files('contents.c', '../scale/stream-writer.c')},
]
