test_programs += {
  'name': 'formats-recorded',
  'suite': 'mpi',
  'sources': files('recorded.c', '../histories.c'),
  'dependencies': recording,
  'depends': [tracers, traced],
  'is_parallel': false,
}

secretive = []
foreach name, build_id : {'secretive': 'sha1', 'secretive-no-id': 'none'}
  secretive += executable(
    name,
    'secretive.c',
    c_args: '-g',
    link_args: '-Wl,--build-id=' + build_id,
    dependencies: [mpich, dependency('dl')],
    export_dynamic: true,
  )
endforeach

test_programs += {
  'name': 'formats-secrets',
  'suite': 'mpi',
  'sources': files('secrets.c', '../histories.c'),
  'dependencies': recording,
  'depends': [tracers, secretive],
  'is_parallel': false,
}

benchmark(
  'pack',
  find_program('../../bench/pack-size.sh'),
  args: [clew, executable('halo', '../../bench/halo.c', dependencies: mpich)],
  depends: tracers,
  timeout: 300,
)
