#include "process/bindings.h"

#include "dispatch/dispatcher.h"

#include <stdbool.h>
#include <string.h>
#include <unwind.h>

enum { MOST_BINDINGS = 8 };

typedef struct {
    const void *found;
    bool has_passed; /* the frame from which the search starts */
} Search;

static struct dl_phdr_info bindings[MOST_BINDINGS];
static int n_bindings;

static int list_binding(struct dl_phdr_info *info, size_t size, void *unused) {
    static const char *const prefixes[] = {
        "libmpichfort.", "libmpifort.",   "libmpichcxx.", "libmpicxx.",
        "libmpi_mpifh.", "libmpi_usempi", "libmpi_cxx.",
    };
    (void)size;
    (void)unused;
    const char *name = basename(info->dlpi_name);
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            bindings[n_bindings++] = *info;
    return n_bindings == MOST_BINDINGS;
}

static bool redirect(const ClewImport *import, const void *unused) {
    (void)unused;
    void *wrapper =
        strncmp(import->name, "PMPI_", 5) == 0 ? clew_wrapper_of(import->name + 1) : NULL;
    if (wrapper)
        clew_store_import(import, wrapper);
    return false;
}

void clew_redirect_bindings(void) {
    n_bindings = 0;
    dl_iterate_phdr(list_binding, NULL);
    for (int i = 0; i < n_bindings; i++)
        clew_visit_imports(&bindings[i], redirect, NULL);
}

static bool has_name(const ClewImport *import, const void *name) {
    return strcmp(import->name, name) == 0;
}

static int imports_name(struct dl_phdr_info *info, size_t size, void *name) {
    (void)size;
    return clew_visit_imports(info, has_name, name);
}

bool clew_is_imported(const char *name) {
    return dl_iterate_phdr(imports_name, (void *)name);
}

bool clew_is_in_binding(uintptr_t address) {
    for (int i = 0; i < n_bindings; i++)
        if (clew_segment_at(&bindings[i], PT_LOAD, address))
            return true;
    return false;
}

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *context, void *data) {
    Search *search = data;
    uintptr_t address = _Unwind_GetIP(context);
    search->has_passed |= address == (uintptr_t)search->found;
    if (!search->has_passed || clew_is_in_binding(address))
        return _URC_NO_REASON;
    search->found = (const void *)address;
    return _URC_END_OF_STACK;
}

const void *clew_address_above_bindings(const void *return_address) {
    Search search = {return_address, false};
    if (clew_is_in_binding((uintptr_t)return_address))
        _Unwind_Backtrace(visit_frame, &search);
    return search.found;
}
