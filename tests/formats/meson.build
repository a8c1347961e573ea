foreach name : ['tables', 'cut-exports', 'otf2', 'exports', 'packs', 'privacy', 'leftovers']
  test_programs += [
    {'name': 'formats-' + name, 'suite': 'core', 'sources': files(name + '.c', 'histories.c')},
  ]
endforeach
