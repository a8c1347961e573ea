# Programs to trace, as MPI-NAME. Unoptimised, so that each call keeps its own source line.
traced = []
foreach mpi_name, mpi : mpis
  foreach name : ['bystander', 'cancelling', 'collectives', 'corners', 'digests', 'endings', 'messages', 'stopping'] + (mpi_name == 'mpich' ? ['every-call'] : [])
    traced += executable(
      mpi_name + '-' + name,
      'programs' / name + '.c',
      c_args: ['-g', cc.get_supported_arguments('-Wno-stringop-overflow', '-Wno-stringop-overread')],
      include_directories: '../../tracer',
      dependencies: [mpi, dependency('threads'), cc.find_library('m')],
      export_dynamic: true,
      override_options: 'optimization=0',
    )
  endforeach
  traced += executable(mpi_name + '-imports', 'programs/imports.c', dependencies: [mpi, dependency('dl')], pie: true)
  traced += executable(mpi_name + '-late', 'programs/late.c', dependencies: dependency('dl'))
  traced += shared_module(
    mpi_name + '-module',
    'programs/messages.c',
    c_args: cc.get_supported_arguments('-Wno-stringop-overflow'),
    include_directories: '../../tracer',
    dependencies: [mpi, dependency('threads')],
  )
endforeach

foreach name, flags : {'sanitized': '-fsanitize=address', 'unnamed': '-Wl,--build-id=none'}
  traced += executable(
    'mpich-' + name,
    'programs/bystander.c',
    c_args: ['-g', name == 'sanitized' ? flags : []],
    link_args: flags,
    include_directories: '../../tracer',
    dependencies: [mpich, dependency('threads')],
    override_options: 'optimization=0',
  )
endforeach
traced += executable(
  'mpich-unset',
  'programs/unset.c',
  c_args: ['-g', '-fomit-frame-pointer', '-fno-sanitize=all'],
  dependencies: mpich,
  override_options: 'optimization=2',
)
traced += shared_module('mock-system', 'programs/mock-system.c', c_args: '-U_FILE_OFFSET_BITS')
traced += shared_module('python-probe', 'programs/python-probe.c', python_sources, include_directories: '../../tracer', dependencies: dependency('dl'))

# Clew itself needs only a C compiler, so the tests of other languages are skipped without theirs.
foreach mpi_name, mpi : mpis
  fortran = find_program('mpif90.' + mpi_name, required: false)
  if fortran.found() and find_program('gfortran', required: false).found()
    foreach interface : ['0', '1', '2']
      traced += custom_target(
        input: 'programs/ring.F90',
        output: mpi_name + '-ring-' + interface,
        command: [fortran, '-g', '-O0', '-DINTERFACE=' + interface, '@INPUT@', '-o', '@OUTPUT@'],
      )
    endforeach
    traced += custom_target(
      input: 'programs/ring.F90',
      output: mpi_name + '-ring.so',
      command: [fortran, '-shared', '-fPIC', '-DINTERFACE=2', '@INPUT@', '-o', '@OUTPUT@'],
    )
  endif
endforeach

cxx = find_program('mpicxx.mpich', required: false)
if cxx.found() and find_program('g++', required: false).found()
  meet = shared_library('meet', 'programs/library.c', c_args: '-g', dependencies: mpich, override_options: 'optimization=0')
  traced += custom_target(
    input: ['programs/marks.cpp', meet],
    output: 'mpich-marks',
    command: [cxx, '-g', '-O0', '-I' + meson.project_source_root() / 'tracer', '@INPUT@', '-Wl,-rpath,$ORIGIN', '-o', '@OUTPUT@'],
  )
endif

recording = declare_dependency(
  link_with: static_library('recording', 'recording.c', dependencies: support),
)

test_programs += {
  'name': 'summaries',
  'suite': 'mpi',
  'sources': files('../../tracer/buffers/layout.c', 'summaries.c'),
  'dependencies': declare_dependency(include_directories: '../../tracer', link_with: summaries),
}

# MPI runs take every core, so they run alone.
foreach name : ['corners', 'coverage', 'digests', 'dispatch', 'examples', 'harm', 'languages', 'pairing', 'python', 'stopped', 'survival']
  test_programs += {
    'name': name,
    'suite': 'mpi',
    'sources': files(name + '.c'),
    'dependencies': recording,
    'depends': [tracers, examples, traced],
    # Both launchers obey it, which bounds the runs that are not recorded too.
    'env': {'MPIEXEC_TIMEOUT': '240'} + (open_mpi.found() ? {'CLEW_TEST_OPEN_MPI': '1'} : {}),
    'is_parallel': false,
  }
endforeach

loops = [executable('tracer-loop', '../bench/tracer-loop.c', dependencies: mpich)]
fortran = find_program('mpif90.mpich', required: false)
if fortran.found() and find_program('gfortran', required: false).found()
  loops += custom_target(
    input: '../bench/tracer-loop.f90',
    output: 'fortran-loop',
    command: [fortran, '-g', '-O2', '@INPUT@', '-o', '@OUTPUT@'],
  )
endif
benchmark(
  'tracer',
  find_program('../bench/tracer-cost.sh'),
  args: [clew, loops],
  depends: tracers,
  timeout: 600,
)
benchmark(
  'buffers',
  find_program('../bench/buffer-cost.sh'),
  args: [clew, executable('buffer-loop', '../bench/buffer-loop.c', dependencies: [mpich, cc.find_library('m')])],
  depends: tracers,
  timeout: 600,
)
