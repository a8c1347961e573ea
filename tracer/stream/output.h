/* Where a rank's stream lies: in the bundle, or on a node's own disk with a link in the bundle. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* Makes the empty file, or fails after a warning. */
bool clew_output_create(const char *bundle, int rank);

/* Descriptors for use at once, or -1. */
int clew_output_stream(void);
int clew_output_bundle(void);

bool clew_output_is_on_scratch(void);

/* These return 0 or an errno, and are no points of cancellation. Allocate what is to be mapped:
 * touching a page that a full disk cannot back is SIGBUS. */
int clew_output_read(void *bytes, size_t size, off_t offset);
int clew_output_write(const void *bytes, size_t size, off_t offset);
int clew_output_allocate(off_t offset, off_t size);

/* Makes an empty file in the bundle. Returns false if it is there already. */
bool clew_output_mark(const char *mark);

/* Tells `clew record` of a module, so that it can keep the source lines from a rebuild. */
void clew_output_link_module(const char *path, const char *build_id);

/* Cuts the file to `size`, and moves it into the bundle if it lies elsewhere. */
void clew_output_finish(off_t size);

/* Prints unless another rank of the run has warned already. */
void clew_warn_once(const char *format, ...) __attribute__((format(printf, 1, 2)));
