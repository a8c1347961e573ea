/* Finds the MPI that the program has loaded, and the tracer that fits it. Handles differ between
 * MPICH and Open MPI, so the wrappers for one would crash the other. */
#pragma once

/* A definition that is not Clew's, even in a library that was loaded with RTLD_LOCAL; or NULL. */
void *clew_find_definition(const char *name);

/* A handle of the library that has that definition, or NULL. Its symbols are global from now on,
 * for the tracer. */
void *clew_open_library_with(const char *name);

/* Loads the tracer from `folder`, or else says why the program runs untraced and returns NULL. */
void *clew_open_tracer(void *mpi, const char *folder);
