/* The places through which a loaded module reaches the functions of others. */
#pragma once

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const struct dl_phdr_info *module;
    const char *name;
    void **slot;
    bool may_be_lazy; /* the loader may fill the slot only at the first call */
    bool is_weak;
} ClewImport;

/* Stops, and returns true, once `visit` does. */
bool clew_visit_imports(const struct dl_phdr_info *module,
                        bool (*visit)(const ClewImport *import, const void *data),
                        const void *data);

void clew_store_import(const ClewImport *import, void *function);

/* The segment of that type which holds `address`, or NULL. */
const ElfW(Phdr) *
    clew_segment_at(const struct dl_phdr_info *info, ElfW(Word) type, uintptr_t address);
