examples = []
foreach name : ['compression', 'image', 'permutation']
  configure_file(input: name + '.ari', output: name + '.ari', copy: true)
  if mpich.found()
    # Unoptimised, so that each MPI call keeps its own source line.
    examples += executable(name, name + '.c', c_args: '-g', dependencies: mpich, override_options: 'optimization=0')
  endif
endforeach
