/* Names the program's modules, and addresses within them. */
#pragma once

#include "stream/table.h"

enum { CLEW_LONGEST_BUILD_ID = 64 };

typedef struct {
    uintptr_t address;
    uintptr_t base;
    uintptr_t start;
    uintptr_t end;
    const char *path; /* NULL if no module holds the address */
    bool is_program;
    char build_id[2 * CLEW_LONGEST_BUILD_ID + 1];
} ClewModule;

/* An address as the stream has it. */
typedef struct {
    uint32_t holder; /* the module's number + 1, or 0 */
    uintptr_t offset;
} ClewPlace;

ClewModule clew_find_module(const void *address);

/* It may write a record. */
ClewPlace clew_place(const void *address);

/* The same for a signal handler, on any thread. The holder is 0 in a module not yet named. */
ClewPlace clew_known_place(uintptr_t address);

/* A program may leave all its MPI calls to a library, and still fault in its own code. */
void clew_name_program(void);
