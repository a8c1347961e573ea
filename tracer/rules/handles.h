/* What the rules know of each handle. A record stays for good, and serves again when MPI reuses the
 * handle, so a glance needs no lock. All else does. */
#pragma once

#include "format/rules-format.h"
#include "stream/table.h"

#include <mpi.h>

typedef struct ClewHandle {
    uintptr_t key;
    bool is_usable; /* it is alive, and if it is a datatype, committed */
    bool is_predefined;
    bool is_inter;
    bool is_dynamic; /* a window */
    bool is_active;  /* a persistent request */
    bool is_mixed;   /* a datatype, of several predefined ones */
    int n_peers;
    int size; /* of a group, or a request's partitions */
    int rank;
    int topology;
    int mode;           /* of a file */
    int64_t etype_size; /* of its view */
    /* Bits of ClewTypeClass: a datatype's own, or those that a reduction takes. */
    uint32_t classes;
    const struct ClewHandle *element; /* the predefined datatype that one consists of, or NULL */
    uint32_t n_references;            /* MPI may hand out one group or datatype many times */
    struct ClewOrigin *origin;        /* where it was made, or NULL */
    struct ClewOrigin *end;           /* and freed */
} ClewHandle;

#define CLEW_CLASS(name) (1U << CLEW_CLASS_##name)
#define CLEW_ALL_CLASSES ((1U << CLEW_N_CLASSES) - 1)

enum { CLEW_RECENT_HANDLE_BITS = 8 };

extern ClewHandle *clew_recent_handles[CLEW_N_HANDLE_KINDS][1 << CLEW_RECENT_HANDLE_BITS]
    __attribute__((visibility("hidden")));

CLEW_HOT ClewHandle **clew_recent_handle(ClewSubject kind, uintptr_t key) {
    return &clew_recent_handles[kind]
                               [(uint32_t)key * 0x9e3779b1U >> (32 - CLEW_RECENT_HANDLE_BITS)];
}

/* NULL says nothing about the handle. */
CLEW_HOT const ClewHandle *clew_glance_at_handle(ClewSubject kind, uintptr_t key) {
    const ClewHandle *handle = __atomic_load_n(clew_recent_handle(kind, key), __ATOMIC_ACQUIRE);
    return CLEW_USUALLY(handle && handle->key == key && handle->is_usable) ? handle : NULL;
}

/* NULL if MPI has not been seen to hand it out. */
ClewHandle *clew_find_handle(ClewSubject kind, uintptr_t key);

/* Finds or adds a record. Without memory it returns NULL, and tracing stops. */
ClewHandle *clew_add_handle(ClewSubject kind, uintptr_t key);

static inline bool clew_is_alive(const ClewHandle *handle) {
    return handle && (handle->is_predefined || handle->n_references > 0);
}

/* Asks MPI for the members and the topology. */
void clew_describe_comm(ClewHandle *handle, MPI_Comm comm);

uintptr_t clew_null_handle(ClewSubject kind);

/* The handle that lies at `pointer`. */
uintptr_t clew_load_handle(ClewSubject kind, const void *pointer);

/* Whether it may be a handle of the same kind as `null`. MPICH's binary interface has the kind in
 * these bits of an integer; any other handle is an address. */
CLEW_HOT bool clew_is_well_formed(uintptr_t key, uintptr_t null) {
#ifdef MPICH
    if (null)
        return ((key ^ null) & 0x3c000000) == 0;
#endif
    (void)null;
    return key >= 4096;
}
