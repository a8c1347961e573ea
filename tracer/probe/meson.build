probe = executable(
  'clew-probe',
  'probe.c',
  'ping-pong.c',
  'report.c',
  dependencies: first_mpi,
  install: true,
  install_dir: own_libdir / 'probe',
)
