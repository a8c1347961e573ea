# Each page is made from a --help, so the two cannot disagree.
release_date = '2026-12-31'
make_page = find_program('make-page.sh')
pages = {}
foreach name, program : programs
  pages += {name: [program]}
endforeach
foreach words : [
  'check',
  'config',
  'diff',
  'explore',
  'report',
  'export',
  'gather',
  'infer',
  'info',
  'open',
  'profile',
  'query',
  'record',
  'replay',
  'slice',
  'stacks',
  'topology',
  'topology layout',
  'topology measure',
]
  pages += {'clew-' + words.replace(' ', '-'): [clew, words.split()]}
endforeach

foreach word : has_mpi ? ['check', 'profile', 'slice', 'stacks'] : []
  pages += {'clew-mpi-' + word: [clew_mpi, word]}
endforeach

# A cross build cannot run the programs.
foreach name, command : meson.is_cross_build() ? {} : pages
  man_pages += custom_target(
    input: name == 'clew' ? 'clew.roff' : 'other.roff',
    output: name + '.1',
    command: [make_page, name, meson.project_version(), release_date, '@INPUT@', command],
    depend_files: 'page.awk',
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1',
  )
endforeach
