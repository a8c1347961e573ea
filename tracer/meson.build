# These need neither MPI nor the rest of the tracer.
python_sources = files(
  'python/frames.c',
  'python/interpreter.c',
  'python/layout.c',
  'python/lines.c',
  'python/objects.c',
)

buffer_sources = files(
  'accesses/origins.c',
  'accesses/touches.c',
  'accesses/verdicts.c',
  'accesses/type-maps.c',
  'accesses/window-memory.c',
  'buffers/active.c',
  'buffers/address-space.c',
  'buffers/allocator.c',
  'buffers/calls.c',
  'buffers/collectives.c',
  'buffers/intervals.c',
  'buffers/layout.c',
  'buffers/reading.c',
  'buffers/records.c',
  'buffers/releases.c',
  'buffers/requests.c',
  'buffers/settings.c',
  'buffers/sharing.c',
  'buffers/transfer.c',
  'buffers/variables.c',
)

tracer_sources = files(
  'accesses/file-table.c',
  'accesses/files.c',
  'accesses/window-table.c',
  'accesses/windows.c',
  'mpi/annotations.c',
  'mpi/call-table.c',
  'mpi/calls.c',
  'mpi/collectives.c',
  'mpi/comm-table.c',
  'mpi/comms.c',
  'mpi/completions.c',
  'mpi/datatype-layouts.c',
  'mpi/datatypes.c',
  'mpi/lifetime.c',
  'mpi/markers.c',
  'mpi/misses.c',
  'mpi/nesting.c',
  'mpi/objects.c',
  'mpi/own-threads.c',
  'mpi/probes.c',
  'mpi/request-lists.c',
  'mpi/threads.c',
  'mpi/usual-calls.c',
  'mpi/yield.c',
  'process/bindings.c',
  'process/ending.c',
  'process/guidance.c',
  'process/imports.c',
  'process/signals.c',
  'python/exceptions.c',
  'process/thread-start.c',
  'routines/call-stack.c',
  'routines/contexts.c',
  'routines/frames.c',
  'routines/memory.c',
  'routines/routines.c',
  'routines/settings.c',
  'stacks/callers.c',
  'stacks/known-stacks.c',
  'stacks/sites.c',
  'stacks/unwind.c',
  'stream/clock.c',
  'stream/disk-budget.c',
  'stream/held-file.c',
  'stream/latest-call.c',
  'stream/lock.c',
  'stream/middle.c',
  'stream/modules.c',
  'stream/output.c',
  'stream/process.c',
  'stream/store.c',
  'stream/table.c',
  'stream/writer.c',
  'thread-stacks/answer.c',
  'thread-stacks/capture.c',
  'thread-stacks/requests.c',
  'thread-stacks/scripts.c',
  'thread-stacks/stack.c',
  'thread-stacks/waiting.c',
  'thread-stacks/watcher.c',
  'unwinding/expressions.c',
  'unwinding/frame-rules.c',
  'unwinding/machine.c',
  'unwinding/mappings.c',
  'unwinding/memory.c',
  'unwinding/unwinder.c',
)

subdir('agreement')
subdir('rules')

# The pass over a buffer's data, for each set of instructions that the tracer may find at run time.
summary_variants = {'plainly': []}
if host_machine.cpu_family() == 'x86_64'
  summary_variants += {'with_avx2': ['-mavx2'], 'with_avx512': ['-mavx512f']}
endif
summaries = []
foreach name, flags : summary_variants
  summaries += static_library(
    'summary-' + name,
    'buffers/summary.c',
    c_args: [flags, '-O2', '-DSUMMARISE=clew_summarise_' + name, '-fno-sanitize=all'],
    dependencies: dependency('libxxhash', include_type: 'system').partial_dependency(includes: true, compile_args: true),
    gnu_symbol_visibility: 'hidden',
    pic: true,
  )
endforeach

# What is preloaded is a dispatcher, which loads the tracer for the MPI that the program turns out to
# have. Neither links an MPI, which would come between the program and its own.
tracer_options = {
  # The wrappers take their parameters' types from a table, which has pointers for arrays.
  'c_args': cc.get_supported_arguments('-Wno-array-parameter'),
  'override_options': ['b_lundef=false'],
  'gnu_symbol_visibility': 'hidden',
  'install': true,
}
dispatcher_sources = files('dispatch/dispatcher.c', 'dispatch/mpi-library.c', 'process/imports.c', 'dispatch/strays.c')
dispatcher_options = {
  # A stub has to jump, so that a wrapper returns to the program. Sanitizers call stubs as they start.
  'c_args': ['-O2', '-foptimize-sibling-calls', '-fno-stack-protector', '-fno-sanitize=all'],
  # A process may have two dispatchers, each of which means its own functions.
  'link_args': '-Wl,-Bsymbolic',
  'dependencies': dependency('dl'),
  'gnu_symbol_visibility': 'hidden',
  'install': true,
}
list_exports = [find_program('dispatch/list-exports.sh'), find_program('nm'), '@INPUT@']

# A message passes through most of the files about buffers, so those are optimised as one. The rest
# are not: some of their functions are known by their addresses and frames.
as_one = cc.get_id() == 'gcc' and cc.has_link_argument('-flto') ? ['-flto'] : []

# A program may need another version of Zstandard than the system's, so the tracer has its own.
stream_format = static_library(
  'stream-format',
  format_sources,
  dependencies: [
    dependency('libxxhash', include_type: 'system').partial_dependency(includes: true, compile_args: true),
    dependency('libzstd', static: true, include_type: 'system'),
  ],
  gnu_symbol_visibility: 'hidden',
  pic: true,
)

# Of the two MPIs, only Open MPI comes with OpenSHMEM.
shmem_sources = files('shmem/accesses.c', 'shmem/collectives.c', 'shmem/lifetime.c', 'shmem/objects.c')

mpi_headers = {}
mpi_tracers = []
foreach name, mpi : mpis
  mpi_headers += {name: mpi.partial_dependency(compile_args: true, includes: true)}
  buffers = static_library(
    'buffers-' + name,
    buffer_sources,
    c_args: as_one,
    include_directories: system_includes,
    dependencies: mpi_headers[name],
    gnu_symbol_visibility: 'hidden',
    pic: true,
  )
  mpi_tracers += shared_library(
    'clew-tracer-' + name,
    [tracer_sources, python_sources, system_sources, name == 'openmpi' ? shmem_sources : []],
    include_directories: system_includes,
    dependencies: [mpi_headers[name], dependency('threads'), dependency('dl'), cc.find_library('m')],
    objects: buffers.extract_all_objects(recursive: false),
    link_args: [as_one, '-Wl,--exclude-libs,ALL'],
    link_with: [summaries, stream_format],
    install_dir: own_libdir,
    kwargs: tracer_options,
  )
endforeach

# They differ only in name. Programs that the compiler wrappers made ask for their MPI's.
exports = custom_target(input: mpi_tracers, output: 'exports.def', command: list_exports, capture: true)
tracer = []
foreach name, mpi : mpis
  tracer += shared_library('clew-' + name, dispatcher_sources, exports, install_dir: own_libdir, kwargs: dispatcher_options)
endforeach

marks_header = fs.copyfile('clew.h')
# In a folder of its own, so that the wrappers' -I shows a program no other header of the prefix.
install_headers('clew.h', subdir: 'clew')
import('pkgconfig').generate(
  name: 'clew',
  description: 'Marks phases, events and frames of an MPI program for Clew',
  subdirs: 'clew',
  variables: {'tracerdir': '${prefix}' / own_libdir},
)

# What programs link under the module `access`. GCC's driver would link ThreadSanitizer's own run
# time if it saw that option, so a specs file gives it to the compiler alone.
tracer += shared_library(
  'clew-access',
  files('hooks/atomics.c', 'hooks/loads-and-stores.c'),
  c_args: ['-O2', '-fno-sanitize=all', '-fno-builtin', cc.get_supported_arguments('-Wno-atomic-alignment')],
  dependencies: cc.find_library('atomic'),
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: own_libdir,
)
configure_file(input: 'hooks/access.specs', output: 'access.specs', copy: true, install_dir: own_libdir)

# What rewritten sources include, and what they link under the module `openmp`.
foreach header : ['clew-constructs.h', 'clew-pomp.h']
  configure_file(input: 'hooks' / header, output: header, copy: true, install_dir: own_libdir)
endforeach
tracer += shared_library('clew-pomp', 'hooks/pomp.c', gnu_symbol_visibility: 'hidden', install: true, install_dir: own_libdir)

# `clew-mpi` loads the one for the MPI whose launcher has started it.
couriers = []
foreach name, mpi : mpis
  couriers += shared_module(
    'clew-courier-' + name,
    'courier/courier.c',
    dependencies: mpi,
    gnu_symbol_visibility: 'hidden',
    install: true,
    install_dir: own_libdir,
  )
endforeach
