common = declare_dependency(
  link_with: static_library(
    'common',
    'common/command.c',
    'common/help.c',
    'common/input.c',
    'common/interruption.c',
    'common/output.c',
    'common/program.c',
    'common/progress-line.c',
    'common/ranks.c',
    'common/reviewing.c',
    'common/shell.c',
    'common/terminal.c',
    dependencies: core,
  ),
  dependencies: core,
)

spreadable_commands = static_library(
  'spreadable-commands',
  'commands/check.c',
  'commands/profile.c',
  'commands/slice.c',
  'commands/stacks.c',
  dependencies: common,
)

clew = executable(
  'clew',
  'clew.c',
  'commands/config.c',
  'commands/diff.c',
  'commands/explore.c',
  'commands/export.c',
  'commands/gather.c',
  'commands/infer.c',
  'commands/info.c',
  'commands/open.c',
  'commands/query.c',
  'commands/record.c',
  'commands/replay.c',
  'commands/report.c',
  'commands/topology.c',
  'prompt/line-reader.c',
  'prompt/prompt.c',
  'replaying/consent.c',
  'replaying/gdb.c',
  'replaying/guided-run.c',
  'replaying/janitor.c',
  'replaying/mounts.c',
  'replaying/output.c',
  'replaying/run.c',
  'replaying/workspace.c',
  'running/caretaker.c',
  'running/diagnosis.c',
  'running/launch.c',
  'running/options.c',
  'running/preload.c',
  'running/recording.c',
  # It reads these as it runs.
  patterns,
  example_scripts,
  link_with: spreadable_commands,
  dependencies: [common, dependency('libedit', include_type: 'system')],
  install: true,
)
programs = {'clew': clew}

if has_gui
  clew_gui = executable('clew-gui', 'clew-gui.c', dependencies: [common, ui], install: true)
  programs += {'clew-gui': clew_gui}
endif

compiler_wrappers = []
if has_mpi
  clew_mpi = executable(
    'clew-mpi',
    'clew-mpi.c',
    link_with: spreadable_commands,
    dependencies: [common, dependency('dl')],
    install: true,
  )
  programs += {'clew-mpi': clew_mpi}

  wrapper = static_library(
    'wrapper',
    'wrappers/arguments.c',
    'wrappers/commands.c',
    'wrappers/directives.c',
    'wrappers/marking.c',
    'wrappers/options.c',
    'wrappers/rewriting.c',
    'wrappers/statements.c',
    'wrappers/usage.c',
    'wrappers/wrapper.c',
    dependencies: common,
  )
  foreach name, language : {'clew-cc': 'CLEW_C', 'clew-cxx': 'CLEW_CXX', 'clew-fc': 'CLEW_FORTRAN'}
    compiler_wrappers += executable(
      name,
      'wrappers/main.c',
      marks_header,
      c_args: '-DCLEW_WRAPPED_LANGUAGE=' + language,
      link_with: wrapper,
      dependencies: common,
      install: true,
    )
    programs += {name: compiler_wrappers[-1]}
  endforeach

  # libclang has no file for pkg-config, but lies where LLVM does.
  llvm = find_program('llvm-config', required: get_option('loops').disable_auto_if(meson.is_cross_build()))
  llvm_folders = llvm.found() ? run_command(llvm, '--includedir', '--libdir', check: true).stdout().split() : ['']
  llvm_headers = ['-isystem', llvm_folders[0]]
  has_loops = llvm.found() and cc.has_header('clang-c/Index.h', args: llvm_headers, required: get_option('loops'))
  if has_loops
    compiler_wrappers += executable(
      'clew-loops',
      'loops/mark-loops.c',
      c_args: llvm_headers,
      dependencies: [core, cc.find_library('clang', dirs: llvm_folders[1])],
      install: true,
      install_dir: own_libdir,
    )
  endif
endif
