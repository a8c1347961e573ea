workloads = declare_dependency(
  link_with: static_library('workloads', 'workloads.c', 'workload-archive.c', 'workload-bundle.c', dependencies: core),
  dependencies: core,
)
executable('generate', 'generate.c', dependencies: workloads)
executable('bare-otf2', 'bare-otf2.c', dependencies: core)
