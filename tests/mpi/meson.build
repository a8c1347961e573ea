# MPI runs take every core, so they run alone.
test_programs += [
  {'name': 'examples', 'suite': 'mpi', 'sources': files('examples.c'), 'depends': [tracer, examples], 'is_parallel': false},
]
