/* The process's code as the kernel lists it. The loader's list is behind a lock, which a thread
 * that hangs or has faulted may hold. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { CLEW_MOST_MAPPINGS = 2048, CLEW_MAPPING_ID_BYTES = 129 };

typedef struct {
    uintptr_t start;
    uintptr_t end;
    uintptr_t header;      /* where the module's file begins; 0 for code made at run time */
    uintptr_t base;        /* what its addresses count from */
    uintptr_t frame_index; /* its .eh_frame_hdr, or 0 */
    uint64_t inode;
    const char *path; /* NULL without a file, as for the kernel's own code */
} ClewMapping;

/* Lists them anew, with the memory open. */
void clew_read_mappings(void);

/* NULL beyond the last. */
const ClewMapping *clew_mapping(size_t index);
size_t clew_mapping_index(const ClewMapping *mapping);

/* NULL unless there is code at that address. */
const ClewMapping *clew_mapping_at(uintptr_t address);

/* As a stream's module has it: the build id, or what stands in for one. */
void clew_mapping_id(const ClewMapping *mapping, char id[CLEW_MAPPING_ID_BYTES]);
