# The tracer and the core each compile these.
system_sources = files('headroom.c', 'process-identity.c', 'small-file.c')
system_includes = include_directories('.')
