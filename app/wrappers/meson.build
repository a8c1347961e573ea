# They are built in app/, beside clew.
wrapper_library = static_library(
  'wrapper',
  'arguments.c',
  'commands.c',
  'marking.c',
  'options.c',
  'wrapper.c',
  dependencies: core,
)
wrapper_main = files('main.c')
