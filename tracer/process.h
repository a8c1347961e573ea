/* What the stream says about the process: who it is, and how it ended. */
#pragma once

#include <stddef.h>
#include <stdint.h>

void clew_write_process(int rank, int n_ranks);

/* From now on, exit and the signals that end a process are noted in the stream's header. */
void clew_watch_ending(void);

/* Returns the length read, 0 on failure. The text is terminated. */
size_t clew_read_small_file(const char *path, char *text, size_t size);

uint64_t clew_hash_text(uint64_t hash, const char *text);
