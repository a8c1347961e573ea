/* Writes the calling thread's stack, for `clew replay` to name its frames. */
#pragma once

#include <sys/types.h>

/* It starts at the program's own frame: that of `return_address`, or with NULL the first that is
 * not the C library's. */
void clew_write_stack(int file, off_t at, const void *return_address);
