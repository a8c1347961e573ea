simulator = declare_dependency(
  link_with: static_library('simulator', 'kernels.c', 'simulator.c', dependencies: support),
)
test_programs += [
  {'name': 'infer-faults', 'suite': 'core', 'sources': files('faults.c'), 'dependencies': simulator},
]
