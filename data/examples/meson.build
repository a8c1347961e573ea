example_texts = own_datadir / 'examples'
example_programs = own_libdir / 'examples'
example_sources = {
  'compression': ['compression.c'],
  'diffusion': ['diffusion.c'],
  'halo': ['halo.c', 'halo-grid.c', 'halo-report.c'],
  'image': ['image.c'],
  'permutation': ['permutation.c'],
}
install_data('embed.c', 'halo-grid.h', 'halo-report.h', 'options.h', install_dir: example_texts)

# Links are relative, so that they survive a move.
to_prefix = get_option('prefix')
if not example_programs.startswith('/')
  to_prefix = ''
  foreach step : example_programs.split('/')
    to_prefix = to_prefix / '..'
  endforeach
endif

examples = []
example_scripts = []
foreach name, sources : example_sources
  example_scripts += fs.copyfile(name + '.ari', install: true, install_dir: example_texts)
  install_data(sources, install_dir: example_texts)
  if not has_mpi
    continue
  endif
  examples += executable(
    name,
    sources,
    # Unoptimised whatever CFLAGS says, so that each MPI call keeps its own source line. halo is timed.
    c_args: name == 'halo' ? ['-g'] : ['-g', '-O0'],
    include_directories: '../../tracer',
    dependencies: first_mpi,
    install: true,
    install_dir: example_programs,
  )
  # The window looks for a program's script and sources beside it.
  foreach text : [name + '.ari'] + sources
    install_symlink(text, install_dir: example_programs, pointing_to: to_prefix / example_texts / text)
  endforeach
endforeach
