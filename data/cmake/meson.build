# The package finds the programs from where it lies, so that an install can be moved.
cmake_dir = get_option('libdir') / 'cmake/Clew'
cmake_prefix = '${CMAKE_CURRENT_LIST_DIR}'
foreach part : cmake_dir.split('/')
  cmake_prefix = cmake_prefix / '..'
endforeach
if fs.is_absolute(cmake_dir)
  cmake_prefix = get_option('prefix')
endif

foreach name : ['ClewConfig.cmake', 'ClewConfigVersion.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    format: 'cmake@',
    configuration: {
      'BINDIR': cmake_prefix / get_option('bindir'),
      'INCLUDEDIR': cmake_prefix / get_option('includedir'),
      'LIBDIR': cmake_prefix / get_option('libdir'),
      'VERSION': meson.project_version(),
    },
    install_dir: cmake_dir,
  )
endforeach
