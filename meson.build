project(
  'clew',
  'c',
  version: '0.1.0',
  license: 'BSD-3-Clause',
  meson_version: '>= 1.0',
  default_options: ['c_std=gnu17', 'warning_level=2', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  cc.get_supported_arguments(
    # These two let loops marked `omp simd` use the vector units, without an OpenMP runtime.
    '-fopenmp-simd',
    '-fno-math-errno',
    # Sets of ids count bits all the time, and every x86-64 since 2008 has the instruction.
    '-mpopcnt',
    '-Wconversion',
    '-Wformat=2',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wundef',
    '-Wvla',
    # Tables leave out the fields that a row does not need.
    '-Wno-missing-field-initializers',
  ),
  language: 'c',
)

# Plain mpicc may be another MPI's.
mpich = dependency('mpich', required: get_option('tracer'), include_type: 'system')

toolkit = []
has_gui = true
foreach name, version : {'gtk4': '>= 4.8', 'libadwaita-1': '>= 1.2', 'gtksourceview-5': '>= 5.6'}
  toolkit += dependency(name, version: version, required: get_option('gui'), include_type: 'system')
  has_gui = has_gui and toolkit[-1].found()
endforeach

subdir('core')
if mpich.found()
  subdir('tracer')
  subdir('tracer/probe')
  subdir('tracer/replay')
endif
if has_gui
  subdir('ui')
endif
subdir('app')
subdir('data')
if get_option('tests')
  subdir('tests')
endif
