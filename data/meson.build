subdir('examples')
subdir('patterns')
subdir('cmake')
if has_gui
  subdir('desktop')
endif

# For editors; the window has it built in.
install_data('clew.lang', install_dir: get_option('datadir') / 'gtksourceview-5/language-specs')

# Bash loads a command's completion by the command's name.
completions = get_option('datadir') / 'bash-completion/completions'
install_data('completion.bash', install_dir: completions, rename: 'clew')
if has_gui
  install_symlink('clew-gui', install_dir: completions, pointing_to: 'clew')
endif
