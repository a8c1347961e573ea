asking = declare_dependency(link_with: static_library('asking', 'asking.c', dependencies: support))

foreach name : ['profiles', 'selection', 'stored']
  test_programs += {
    'name': 'structure-' + name,
    'suite': 'core',
    'sources': files(name + '.c'),
    'dependencies': asking,
  }
endforeach

if mpich.found()
  building = declare_dependency(
    link_with: static_library('building', 'building.c', dependencies: support),
    dependencies: asking,
  )
  foreach name : ['constructs', 'halo', 'routines', 'shmem', 'wrappers']
    test_programs += {
      'name': 'structure-' + name,
      'suite': 'mpi',
      'sources': files(name + '.c'),
      'dependencies': building,
      'depends': [tracers, examples, compiler_wrappers],
      'env': open_mpi.found() ? {'CLEW_TEST_OPEN_MPI': '1'} : {},
      'is_parallel': false,
    }
  endforeach

  # The tests build these with the wrappers. This target tells the linter their options.
  static_library(
    'wrapped',
    'programs/calls-loop.c',
    'programs/known.c',
    'project/main.c',
    include_directories: '../../tracer',
    dependencies: mpich,
    build_by_default: false,
  )

  benchmark(
    'routines',
    find_program('routine-cost.sh'),
    args: [clew, files('programs/calls-loop.c')],
    depends: [tracers, compiler_wrappers],
    timeout: 600,
  )
endif
