embed = executable('embed', '../../data/examples/embed.c', dependencies: libclew)
test_programs += {
  'name': 'library',
  'suite': 'core',
  'sources': files('library.c'),
  'dependencies': libclew,
  'depends': embed,
}
