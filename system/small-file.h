/* The kernel's files under /proc and /sys, which one read gives whole. */
#pragma once

#include <stddef.h>

/* Returns the length read, 0 on failure. The text is terminated. */
size_t clew_read_small_file(const char *path, char *text, size_t size);
