probe = executable('clew-probe', 'probe.c', 'ping-pong.c', 'report.c', dependencies: mpich)
