/* Names the places from which MPI is called. */
#pragma once

#include "stream-format.h"
#include "table.h"

typedef struct {
    const char *name;
    ClewCallRole role;
    ClewCallForm form;
    const char *op;
} ClewCallType;

typedef struct {
    const ClewCallType *type;
    const void *return_address;
    const char *frame; /* where the caller's stack pointer was */
} ClewCaller;

extern ClewTable clew_sites __attribute__((visibility("hidden")));

ClewEntry *clew_define_site(ClewCaller *caller, ClewEntry *entry);

/* A caller within a language binding is moved up to the program's own frame. */
static inline ClewEntry *clew_site(ClewCaller *caller) {
    ClewEntry *entry = clew_table_get(&clew_sites, CLEW_KEY(caller->return_address), caller->type);
    return entry->is_defined ? entry : clew_define_site(caller, entry);
}
