api_sources = files('plots.c', 'sessions.c', 'trees.c', 'values.c')
api_symbols = files('libclew.map')
api_symbols_path = meson.current_source_dir() / 'libclew.map'
api_includes = include_directories('.')
install_headers('libclew.h')
