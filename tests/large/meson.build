test_programs += {
  'name': 'large-slices',
  'suite': 'core',
  'sources': files('slices.c'),
  'dependencies': [workloads, declare_dependency(include_directories: '../scale')],
}

if mpich.found()
  marathon = executable(
    'mpich-marathon',
    'marathon.c',
    c_args: ['-g', cc.get_supported_arguments('-Wno-stringop-overflow')],
    include_directories: '../../tracer',
    dependencies: mpich,
    override_options: 'optimization=0',
  )
  large_answers = declare_dependency(
    link_with: static_library('large-answers', 'answers.c', include_directories: '../mpi', dependencies: support),
    include_directories: '../mpi',
    dependencies: recording,
  )
  couriers_built = custom_target('couriers', output: 'couriers.built', command: 'true', capture: true, depends: couriers)
  foreach name : ['ends', 'hosts', 'kills', 'parts']
    test_programs += {
      'name': 'large-' + name,
      'suite': 'mpi',
      'sources': files(name + '.c'),
      'dependencies': large_answers,
      'depends': [tracers, marathon, clew_mpi, couriers_built],
      'env': {'MPIEXEC_TIMEOUT': '240'} + (open_mpi.found() ? {'CLEW_TEST_OPEN_MPI': '1'} : {}),
      'is_parallel': name == 'kills',
    }
  endforeach
  if has_gui
    test_programs += {
      'name': 'large-window',
      'suite': 'window',
      'sources': files('window.c'),
      'dependencies': [large_answers, driver],
      'depends': [tracers, marathon],
      'is_parallel': false,
    }
  endif
endif
