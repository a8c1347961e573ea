project('mixed', 'c', 'cpp', 'fortran')
executable('mixed', 'main.c', 'mesh.cpp', 'flow.f90')
