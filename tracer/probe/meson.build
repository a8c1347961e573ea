probe = []
foreach name, mpi : mpis
  probe += executable(
    'clew-probe-' + name,
    'probe.c',
    'ping-pong.c',
    'report.c',
    dependencies: mpi,
    install: true,
    install_dir: own_libdir / 'probe',
  )
endforeach
