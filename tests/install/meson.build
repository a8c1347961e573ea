# Shell scripts, since they try what a user types. .ci/fresh-machine runs use.sh too.
build_root = meson.project_build_root()
installed = [libclew_library, man_pages]
uses = ['patterns', 'manual']
foreach name, program : programs
  installed += program
endforeach
if has_mpi
  installed += [tracers, probe, examples]
  uses += ['record', 'replay', 'probe', 'wrapper'] + (has_gui ? ['window', 'desktop'] : [])
endif
if get_option('pkgconfig.relocatable')
  uses += ['library'] + (has_mpi ? ['header', 'ctest', 'meson', 'pytest'] : [])
endif

scripts = {
  'completion': [build_root, files('../../data/completion.bash')],
  'help': [build_root, programs.keys()],
  'moved': [build_root, get_option('prefix'), get_option('libdir'), first_mpi_name, uses],
}
if has_gui
  scripts += {'desktop': [build_root, meson.project_source_root(), meson.project_version()]}
endif
foreach name, arguments : scripts
  test(
    'install-' + name,
    find_program(name + '.sh'),
    args: arguments,
    suite: 'install',
    protocol: 'tap',
    depends: installed,
    is_parallel: name != 'moved',
    timeout: 300,
  )
endforeach
