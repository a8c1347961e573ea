/* Tells the threads that MPI starts for itself from the program's, which may yet call MPI. */
#pragma once

#include <stddef.h>
#include <sys/types.h>

typedef struct {
    pid_t *ids;
    size_t n; /* 0 if they cannot be listed */
} ClewThreadIds;

#define CLEW_AUTO_THREAD_IDS __attribute__((cleanup(clew_free_thread_ids))) ClewThreadIds

ClewThreadIds clew_list_threads(void);
void clew_free_thread_ids(ClewThreadIds *threads);

/* With the lock held. MPI's own are those that have appeared since `before`. */
void clew_write_threading(int level, const ClewThreadIds *before);
