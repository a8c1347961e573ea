subdir('examples')
subdir('patterns')
