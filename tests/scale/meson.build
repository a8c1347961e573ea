workloads = declare_dependency(
  link_with: static_library('workloads', 'stream-writer.c', 'workloads.c', 'workload-archive.c', 'workload-bundle.c', dependencies: core),
  dependencies: core,
)

test_programs += [
  {'name': 'scale-workers', 'suite': 'core', 'sources': files('workers.c', '../formats/histories.c'), 'dependencies': workloads},
  {'name': 'scale-columns', 'suite': 'core', 'sources': files('columns.c')},
  {'name': 'scale-headroom', 'suite': 'core', 'sources': files('headroom.c')},
  {'name': 'scale-limits', 'suite': 'core', 'sources': files('limits.c', '../formats/histories.c'), 'dependencies': workloads},
]

bare_otf2 = executable('bare-otf2', 'bare-otf2.c', dependencies: core)
foreach name : ['speed', 'cliffs', 'archives', 'large']
  test_benchmarks += {
    'name': name,
    'sources': files('bench-' + name + '.c', 'measure.c'),
    'dependencies': workloads,
    'depends': bare_otf2,
  }
endforeach
