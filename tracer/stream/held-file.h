/* A file that the tracer keeps open. The program may close any descriptor and get its number for a
 * file of its own, so the number is never trusted. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

typedef struct {
    dev_t device;
    ino_t inode;
} ClewFileIdentity;

typedef struct {
    int descriptor;
    int flags;
    ClewFileIdentity identity;
    char path[PATH_MAX];
} ClewHeldFile;

/* Zeros if it is not open. */
ClewFileIdentity clew_file_identity(int descriptor);
bool clew_file_is(int descriptor, ClewFileIdentity identity);

/* Takes over `descriptor`, or fails with its errno if that is negative. `flags` open it again. */
bool clew_held_file_take(ClewHeldFile *file, int descriptor, const char *path, int flags);

/* A descriptor that is this file's now, or -1 with errno set. */
int clew_held_file_get(ClewHeldFile *file);
