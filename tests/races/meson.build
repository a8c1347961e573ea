# run.sh builds this under ThreadSanitizer.
executable('test-shared-state', 'shared-state.c', dependencies: [support, workloads], build_by_default: false)

# run.sh compiles this itself, to link it into every program. The target is for the linter.
static_library('glib-order', 'glib-order.c', dependencies: core, build_by_default: false)
