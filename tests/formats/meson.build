foreach name : ['tables', 'cut-exports', 'exports', 'packs', 'privacy', 'leftovers']
  test_programs += [
    {'name': 'formats-' + name, 'suite': 'core', 'sources': files(name + '.c', 'histories.c')},
  ]
endforeach
foreach name : ['otf2', 'otf2-one-sided']
  test_programs += [
    {'name': 'formats-' + name, 'suite': 'core', 'sources': files(name + '.c', 'otf2-fixture.c', 'histories.c')},
  ]
endforeach
test_programs += [
  {'name': 'formats-contents', 'suite': 'core', 'sources': files('contents.c', '../scale/stream-writer.c')},
]
