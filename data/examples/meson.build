examples = []
foreach name : ['compression', 'image', 'permutation']
  configure_file(input: name + '.ari', output: name + '.ari', copy: true)
  if mpich.found()
    # Unoptimised, so that each MPI call keeps its own source line.
    examples += executable(name, name + '.c', c_args: '-g', dependencies: mpich, override_options: 'optimization=0')
  endif
endforeach

# This one is timed, so it is optimised.
configure_file(input: 'halo.ari', output: 'halo.ari', copy: true)
if mpich.found()
  examples += executable(
    'halo',
    'halo.c',
    'halo-grid.c',
    'halo-report.c',
    c_args: '-g',
    include_directories: '../../tracer',
    dependencies: mpich,
  )
endif
