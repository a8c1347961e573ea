/* Names the places from which MPI is called. */
#pragma once

#include "format/functions.h"
#include "stream/table.h"

typedef struct {
    const char *name; /* the function's, or that of its large-count form */
    const ClewFunction *function;
} ClewCallType;

typedef struct {
    const ClewCallType *type;
    const void *return_address;
    const char *frame; /* where the caller's stack pointer was */
} ClewCaller;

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

extern ClewTable clew_sites __attribute__((visibility("hidden")));

ClewEntry *clew_define_site(ClewCaller *caller, ClewEntry *entry);

/* A caller within a language binding is moved up to the program's own frame. */
static inline ClewEntry *clew_site(ClewCaller *caller) {
    ClewEntry *entry = clew_table_get(&clew_sites, CLEW_KEY(caller->return_address), caller->type);
    return CLEW_USUALLY(entry->is_defined) ? entry : clew_define_site(caller, entry);
}
