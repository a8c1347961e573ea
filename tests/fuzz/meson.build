harnesses = files('archives.c', 'exercise.c', 'harness.c', 'matrix.c', 'script.c', 'stacks.c', 'suppressions.c', 'traces.c', 'wrappers.c')

test_programs += {'name': 'fuzz-findings', 'suite': 'core', 'sources': [harnesses, files('findings.c')]}

# run.sh builds it, with clang.
executable(
  'fuzzer',
  harnesses,
  'fuzzer.c',
  dependencies: support,
  link_args: '-fsanitize=fuzzer',
  build_by_default: false,
)
