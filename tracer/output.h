/* Where a rank's stream lies: in the bundle, or on a node's own disk with a link in the bundle. */
#pragma once

#include <sys/types.h>

/* Returns the new, empty file, or -1 after a warning. */
int clew_output_create(const char *bundle, int rank);

/* Cuts the file to `size`, and moves it into the bundle if it lies elsewhere. */
void clew_output_finish(int file, off_t size);

/* Prints unless another rank of the run has warned already. */
void clew_warn_once(const char *format, ...) __attribute__((format(printf, 1, 2)));
