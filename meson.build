project(
  'clew',
  'c',
  version: '0.2.0',
  license: 'BSD-3-Clause',
  meson_version: '>= 1.0',
  default_options: [
    'c_std=gnu17',
    'warning_level=2',
    'buildtype=debugoptimized',
    'pkgconfig.relocatable=true',
  ],
)

fs = import('fs')
cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  cc.get_supported_arguments(
    # These two let loops marked `omp simd` use the vector units, without an OpenMP runtime.
    '-fopenmp-simd',
    '-fno-math-errno',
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

# Each MPI gets a tracer, since their handles differ. Plain mpicc could be either's, so they are found
# by their own names.
either = get_option('tracer').disabled() ? get_option('tracer') : false
mpich = dependency('mpich', required: either, include_type: 'system')
open_mpi = dependency('ompi-c', required: either, include_type: 'system')
mpis = (mpich.found() ? {'mpich': mpich} : {}) + (open_mpi.found() ? {'openmpi': open_mpi} : {})
has_mpi = mpich.found() or open_mpi.found()
if get_option('tracer').enabled() and not has_mpi
  error('pkg-config knows neither mpich nor ompi-c. Load an MPI, or use -Dtracer=disabled.')
endif
# The default of the wrappers and of `clew record`. The examples are built for it.
first_mpi_name = open_mpi.found() and not mpich.found() ? 'openmpi' : 'mpich'
first_mpi = mpis.get(first_mpi_name, mpich)

toolkit = []
has_gui = true
foreach name, version : {'gtk4': '>= 4.8', 'libadwaita-1': '>= 1.2', 'gtksourceview-5': '>= 5.6'}
  toolkit += dependency(name, version: version, required: get_option('gui'), include_type: 'system')
  has_gui = has_gui and toolkit[-1].found()
endforeach

# core/base/paths.c looks in these.
own_libdir = get_option('libdir') / 'clew'
own_datadir = get_option('datadir') / 'clew'

subdir('system')
subdir('tracer/format')
subdir('core')
if has_mpi
  subdir('tracer')
  subdir('tracer/probe')
  subdir('tracer/replay')
endif
if has_gui
  subdir('ui')
endif
subdir('data')
subdir('app')
man_pages = []
if meson.can_run_host_binaries()
  subdir('data/man')
endif
if get_option('tests')
  subdir('tests')
endif

# As in the checkout, so that the links between the pages hold.
docdir = get_option('datadir') / 'doc/clew'
install_data('README.md', 'CHANGELOG.md', 'LICENSE', install_dir: docdir)
install_subdir('docs', install_dir: docdir)
install_symlink('data', install_dir: docdir, pointing_to: '../../clew')

summary({'Window': has_gui, 'Tracers': has_mpi ? mpis.keys() : 'none'}, bool_yn: true, list_sep: ', ')
